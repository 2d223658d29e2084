#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/model.hpp"
#include "mallownet/resources.hpp"

// Maximum likelihood estimates of a model's structure and parameters.
namespace mallownet {

/// The largest theta that a fit returns. Where no voter inverts a node, the likelihood rises without end.
inline constexpr double max_fitted_theta = 20;

enum class FitMethod {
  automatic,  ///< Direct where every row is a partial ranking, and else EM.
  direct,
  em,
};

struct FitOptions {
  Family family = Family::mallows;
  FitMethod method = FitMethod::automatic;
  Ranking reference{};  ///< All the data's items. It fixes the reference order, which is a tree's leaf order.
  /// Fixes a tree, but for its thetas. Its leaves are `reference` if they are numbered, and else match by
  /// name.
  std::optional<Model> shape{};
  /// Seconds. The search plans its work from operation counts to end well within them. Only if the clock
  /// stops it can the result depend on the machine.
  double time_limit = 60;
  std::uint64_t seed = 1;
  double holdout = 0;  ///< The share of voters, picked by the seed, that is scored and not fitted to.
};

enum class FitOutcome {
  optimal,      ///< No model of the family, with what the options fix, has a higher likelihood.
  converged,    ///< The search stopped finding better models.
  out_of_work,  ///< The work planned for the time limit was spent first.
  out_of_time,  ///< The clock stopped it.
};

struct Parameter {
  enum class Status { interior, at_zero, at_maximum, unidentified };

  double theta;
  double standard_error;  ///< Given the structure. NaN unless `interior`, or if EM could not get it.
  Status status;
};

/// How EM went.
struct EmSummary {
  std::vector<double> trace{};      ///< The exact log-likelihood at the start and after each step taken.
  std::size_t sampled_rows = 0;     ///< The most distinct rows that an E step completed by posterior draws.
  int models_out_of_reach = 0;      ///< Candidates passed over because their likelihood cost too much.
  bool errors_from_scores = false;  ///< The exact Hessian cost too much, so the rows' scores stand in for it.
};

struct HeldOut {
  double log_likelihood;
  double observations;
};

struct Fit {
  Model model;                          ///< With the data's names, in its own order.
  std::vector<Parameter> parameters{};  ///< One under Mallows, and else one for each node.
  double log_likelihood = 0;
  double observations = 0;
  double bic = 0;  ///< parameters * ln(observations) - 2 log_likelihood
  FitOutcome outcome = FitOutcome::optimal;
  std::optional<EmSummary> em{};
  std::optional<HeldOut> held_out{};

  // Where the data leave the order open. Items are the model's.
  std::vector<Item> never_compared{};
  std::vector<std::pair<Item, Item>> interchangeable{};  ///< Neighbours that can swap at no cost.
};

/// Throws InputError if there is no voter, and LimitError that names the rows that are out of exact reach.
Fit fit(const Dataset& data, const FitOptions& options = {}, const Resources& resources = {});

/// What a reader should know before relying on the fit, a sentence each.
std::vector<std::string> caveats(const Fit& fit);

/// "a .. c | d": the items on either side of a node.
std::string describe_node(const Model& model, int node);

}  // namespace mallownet

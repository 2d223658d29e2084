#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/model.hpp"
#include "mallownet/resources.hpp"
#include "mallownet/score.hpp"

// Fits a model's structure and parameters to a data set: by maximum likelihood, or with shrinkage where that
// predicts new voters better.
namespace mallownet {

/// The largest theta that a fit returns. Where no voter inverts a node, the likelihood rises without end.
inline constexpr double max_fitted_theta = 20;

/// The bounds of a fitted noise. The lower stands for none.
inline constexpr double least_fitted_noise = 1e-9;
inline constexpr double most_fitted_noise = 0.499;

enum class FitMethod {
  automatic,  ///< Direct where every row is a partial ranking, and else the search.
  direct,
  search,  ///< On a surrogate for the likelihood, and then on the true one.
};

/// Whether rarely seen items are drawn towards the middle of the order. It applies to a single Mallows model
/// whose order is not fixed.
enum class Shrink {
  automatic,  ///< Where the search runs, and cross-validation prefers it.
  yes,
  no,  ///< Maximum likelihood.
};

/// The seconds that each model gets, unless the options give a time limit.
inline constexpr double default_fit_seconds = 60;

struct FitOptions {
  Family family = Family::mallows;
  FitMethod method = FitMethod::automatic;
  Ranking reference{};  ///< All the data's items. It fixes the reference order, which is a tree's leaf order.
  /// Fixes a tree, but for its thetas. Its leaves are `reference` if they are numbered, and else match by
  /// name.
  std::optional<Model> shape{};
  /// Seconds for the whole call, with all the models that it compares and the bootstrap. The work is planned
  /// from operation counts to end well within them, so the result depends on the machine only if the clock
  /// stops it. A call ends within a fifth more and two seconds.
  std::optional<double> time_limit{};
  std::uint64_t seed = 1;
  double holdout = 0;  ///< The share of voters, picked by the seed, that is scored and not fitted to.
  /// Lets the likelihood be an estimate. Its rows share three times the effort, and each gets from a
  /// hundredth of it to all of it.
  std::optional<EstimateOptions> approximate{};
  int bootstrap = 0;  ///< Refits to resampled voters, for the rank intervals.
  /// A model of no wider family to go on from, for a fit of one cluster. Under the same noise, the fit never
  /// ends below it, and so is not shrunk.
  std::optional<Model> start{};
  int clusters = 1;  ///< More make a mixture, which takes no fixed structure.
  double noise = 0;  ///< Above 0 if and only if the rows hold reports, unless it is fitted.
  bool fits_noise = false;
  Shrink shrink = Shrink::automatic;
  /// When the time limit began to run, if that was before the call, as when the data were read first.
  std::optional<std::chrono::steady_clock::time_point> started{};

  double seconds() const { return time_limit.value_or(default_fit_seconds); }

  /// Fixes the order of `structure`, or its tree. It meets the data by name, and is no mixture. Throws
  /// InputError for a tree unless `family` is that.
  void keep(const Model& structure, const Dataset& data);
};

enum class FitOutcome {
  optimal,      ///< No model of the family, with what the options fix, has a higher likelihood.
  converged,    ///< The search stopped finding better models, and the thetas are at a peak of the true
                ///< likelihood, unless they are shrunk.
  out_of_work,  ///< The work planned for the time limit was spent first.
  out_of_time,  ///< The clock stopped it.
};

struct Parameter {
  enum class Status { interior, at_zero, at_maximum, unidentified };

  double value;
  /// It takes the structure as given, and only an `interior` theta has one. It is also NaN for a shrunk
  /// model, where the fitted order would bias theta, and where it would cost too much.
  double standard_error;
  Status status;
};

/// "interior", "at_zero", "at_maximum" or "unidentified".
std::string_view name_of(Parameter::Status status);

enum class ErrorSource {
  curvature,  ///< Of the true likelihood.
  stand_in,   ///< The curvature of an approximation, since the true likelihood was too slow.
};

/// How the search went.
struct SearchSummary {
  std::vector<double> trace{};  ///< The true log-likelihood of each model that was the best so far.
  ErrorSource errors = ErrorSource::curvature;
  bool has_stand_in_thetas = false;  ///< The true likelihood cost too much to finish them on.
  std::size_t estimated_rows = 0;
};

/// What cross-validation found for a shrunk model.
struct Shrinkage {
  double ridge;  ///< The penalty on the squares of the items' Bradley-Terry strengths, which give the order.
  double gain;   ///< In ln P of a held-out voter, over maximum likelihood.
  double standard_error;  ///< Of the gain.
};

inline constexpr double interval_level = 0.95;

/// Places in the consensus, from 0.
struct RankInterval {
  int low;
  int high;
};

/// Items are the model's.
struct Fit {
  Model model;  ///< With the data's names, in its own order.
  /// The model's family is narrower if the limits did not allow for this one.
  Family family_asked = Family::mallows;
  std::vector<Parameter> parameters{};  ///< Those of model.thetas().
  std::optional<Parameter> noise{};     ///< If it was fitted.
  double reports_per_voter = 0;

  /// Of a mixture, heaviest first: each cluster's model, parameters and consensus. Its `observations` are its
  /// share of the voters.
  std::vector<Fit> clusters{};
  std::vector<Parameter> weights{};

  /// The items by expected rank. Only under Mallows is that always the model's own order.
  Ranking consensus{};
  std::vector<double> expected_ranks{};        ///< Of each item, from 0.
  std::vector<RankInterval> rank_intervals{};  ///< Of each item, from the bootstrap.
  int resamples = 0;                           ///< Behind those intervals.

  double log_likelihood = 0;  ///< NaN if the time ran out before it was known, or the estimator refused.
  double standard_error = 0;  ///< Of log_likelihood, where that is an estimate.
  double observations = 0;
  /// free_parameters() * ln(observations) - 2 log_likelihood, plus 2 ln(items!) for the order of each cluster
  /// after the first.
  double bic = 0;
  FitOutcome outcome = FitOutcome::optimal;
  std::optional<SearchSummary> search{};
  std::optional<Shrinkage> shrinkage{};  ///< None for a maximum likelihood fit.
  std::optional<Score> held_out{};

  // Where the data leave the order open.
  bool has_fixed_order = false;
  std::vector<Item> never_compared{};
  std::vector<Group> parts{};  ///< If there are several: sets of items that no comparison joins.
  std::vector<Item> only_win{};
  std::vector<Item> only_lose{};
  std::vector<std::pair<Item, Item>> interchangeable{};  ///< Neighbours that can swap at no cost.

  bool has_converged() const { return outcome == FitOutcome::optimal || outcome == FitOutcome::converged; }
  std::size_t free_parameters() const {
    return parameters.size() + noise.has_value() + (weights.empty() ? 0 : weights.size() - 1);
  }
};

/// Throws InputError if there is no voter, and LimitError if rows are out of exact reach, or if one exact
/// likelihood would take longer than the time limit.
Fit fit(const Dataset& data, const FitOptions& options = {}, const Resources& resources = {});

/// The voters' memberships under a fitted model, as score.hpp gives them, within what is left of the time
/// limit since `options.started`. If that ends first they are NaN, and the resources get a note.
Matrix memberships(const Fit& fit, const Dataset& data, FitOptions options, const Resources& resources = {});

/// Rival models of one data set.
struct ModelComparison {
  struct Entry {
    Fit fit;
    /// Under the options' holdout, or else of a fifth of the voters under a second fit to the others. None
    /// if there are fewer than five voters.
    std::optional<Score> held_out{};
    double difference = NAN;      ///< Its held-out log-likelihood less that of the best entry.
    double standard_error = NAN;  ///< Of the difference, over voters.

    /// Whether the limits allowed for the family that it was asked for.
    bool is_fitted() const { return fit.model.family() == fit.family_asked; }
  };

  std::vector<Entry> entries;
  std::size_t best = 0;  ///< By BIC. Only that one has rank intervals.

  const Fit& best_fit() const { return entries[best].fit; }
  bool is_of_families() const { return entries.front().fit.family_asked != entries.back().fit.family_asked; }
  /// "gmm", or the number of clusters.
  std::string label(std::size_t entry) const;
};

/// Fits each family, from the narrowest up.
ModelComparison compare_families(const Dataset& data, const FitOptions& options = {},
                                 const Resources& resources = {});

/// The same for each number of clusters from `fewest` to `most`.
ModelComparison compare_clusters(const Dataset& data, int fewest, int most, const FitOptions& options = {},
                                 const Resources& resources = {});

/// What a reader should know before relying on the fit, a sentence each.
std::vector<std::string> caveats(const Fit& fit);

/// "mallows", "gmm" or "tree".
std::string_view name_of(Family family);
/// "Mallows", "generalized Mallows" or "recursive inversion".
std::string describe_family(Family family);

/// "a .. c | d": the items on either side of a node.
std::string describe_node(const Model& model, int node);

}  // namespace mallownet

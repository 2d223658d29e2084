#pragma once

#include <optional>
#include <vector>

#include "learn/information.hpp"
#include "learn/rows.hpp"
#include "learn/search/ascend.hpp"
#include "learn/search/surrogate.hpp"
#include "mallownet/fit.hpp"

// The end of the search, on the true likelihood. Work is counted in predicted seconds.
namespace mallownet {

/// The best model so far by the true likelihood. It only ever goes up.
class Incumbent {
 public:
  /// `approximate` holds the effort for one row.
  Incumbent(const DistinctRows& rows, std::optional<EstimateOptions> approximate, const Budget& budget)
      : rows_(rows), approximate_(approximate), budget_(budget) {}

  const DistinctRows& rows() const { return rows_; }
  const Budget& budget() const { return budget_; }

  const Candidate& best() const { return *best_; }
  const RowScores& scores() const { return scores_; }
  const std::vector<double>& trace() const { return trace_; }

  /// Throws LimitError if the candidate's rows are past `resources`.
  RowPlan plan(const Candidate& candidate, const Resources& resources) const {
    return {candidate.model, places_in(candidate.order), rows_, approximate_, resources};
  }
  /// Nothing if that would take over `seconds`, or is out of reach.
  std::optional<RowScores> score(const Candidate& candidate, double seconds) const;
  /// Takes it, unless it is worse than the best. Returns its gain either way.
  double offer(Candidate candidate, RowScores scores);
  /// Scores and offers. The gain is -infinity where `score` gives nothing.
  double offer(const Candidate& candidate, double seconds);

 private:
  const DistinctRows& rows_;
  std::optional<EstimateOptions> approximate_;
  const Budget& budget_;
  std::optional<Candidate> best_;
  RowScores scores_;
  std::vector<double> trace_;
};

// The theta of Mallows, from values of the likelihood alone: three of them cost about what one derivative
// does.

/// Minus the surrogate's second derivative in theta.
double guess_information(const Surrogate& surrogate, const Candidate& candidate);

/// Moves the best model's theta to the peak, and returns the observed information there. `information` is a
/// guess at it. It takes about three likelihoods, or eight to be precise.
double finish_theta(Incumbent& incumbent, double information, bool is_precise);

/// Two estimates of the likelihood, on either side of its peak.
struct Bracket {
  double theta;  ///< In the middle.
  double reach;
  RowScores below{};
  RowScores above{};

  /// Returns the curvature, given the likelihood at a theta between the two, unless noise would show in it.
  std::optional<double> information(double between, const RowScores& scores) const;
};

/// Moves the candidate's theta to the peak by rough estimates, for rows that are too slow to solve often.
Bracket bracket_theta(const Incumbent& incumbent, Candidate& candidate, double information,
                      EstimateOptions rough);

// Any number of thetas, from exact gradients.

/// The rows' gradients, planned for one structure.
class Gradients {
 public:
  /// Nothing if one evaluation would take over `seconds`.
  static std::optional<Gradients> plan(const Incumbent& incumbent, const Candidate& candidate,
                                       double seconds);

  /// Predicts the time of one evaluation.
  double seconds() const { return total_cost(costs_).seconds + overhead_; }
  /// The gradients in the thetas, and then in any noise.
  std::vector<Evaluation> of_rows(const Model& model) const;
  Evaluation total(const Model& model) const;

 private:
  explicit Gradients(const Incumbent& incumbent)
      : incumbent_(&incumbent), queries_(incumbent.rows().size()) {}

  const Incumbent* incumbent_;
  std::vector<std::optional<Prepared<Gradient>>> queries_;
  std::vector<Cost> costs_;
  double overhead_ = 0;
};

/// Puts the best model's large thetas on their bound, where that loses nothing.
void settle_on_bounds(Incumbent& incumbent, double seconds);

/// Finds the variances of the best model's parameters, which are not independent under partial orders.
std::pair<Variances, ErrorSource> variances_of(const Incumbent& incumbent, bool fits_noise, double seconds);

// The structure.

/// Serves as StructureLikelihood::residuals, from the exact posteriors. It is all zeros if they would take
/// over `seconds`.
Matrix exact_residuals(const Incumbent& incumbent, const Candidate& candidate, double& seconds);

/// Moves items along the order, and rotates a tree's nodes, while that gains and `seconds` last. It takes off
/// what it spends. Returns the gain.
double polish(Incumbent& incumbent, bool moves_items, double& seconds);

}  // namespace mallownet

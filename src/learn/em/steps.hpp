#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/em/ascent.hpp"
#include "learn/rows.hpp"
#include "mallownet/resources.hpp"

// The steps that an Ascent takes: the E step, moves in the structure, and steps in the thetas.
namespace mallownet {

/// The E step: the data as complete rankings, in expectation.
struct Expectation {
  Statistics statistics;
  Matrix prior;   ///< The pairwise counts if no voter had said anything.
  Matrix scores;  ///< scores[i][t] = the derivative of row i's log-likelihood in theta t, for one voter.
  std::size_t sampled_rows = 0;

  /// The counts, `factor` times as far from the prior. Filled-in pairs echo the model, and dilute what the
  /// voters said. This undoes that, at the price of EM's guarantee.
  Statistics amplified(double factor) const;
};

/// Each row adds its posterior pairwise matrix: exactly if all rows could be done at that cost within
/// `exact_seconds`, or if drawing would be no faster, and else as the mean of exact posterior draws.
Expectation expect(const DistinctRows& rows, const Candidate& current, double exact_seconds,
                   std::uint64_t seed, const Budget& budget = Budget());

// Moves on the exact likelihood. EM needs them: it fills what a voter left open from the current model, so
// the less the voters say, the more the filled data vote for the structure as it is.

/// Moves items along the order until none gains. An item walks on until it has lost `patience` in
/// log-likelihood, so 0 tries only the neighbours. Returns whether any moved.
bool move_items(Ascent& ascent, double patience);

/// Lifts nodes of a tree above their parents while that gains. Returns whether any moved.
bool rotate_nodes(Ascent& ascent);

struct ThetaStep {
  std::vector<double> gradient;
  std::vector<double> change;
};

/// EM divides the gradient by the information in complete rankings, so it creeps when most of that is
/// missing. This divides by the spread of the rows' scores, which measures what they really hold.
ThetaStep scoring_step(const Matrix& scores, std::span<const double> voters);

ThetaStep newton_step(std::vector<double> gradient, const Matrix& covariance);

/// Offers the step, cut to a trusted length, and then the peak of the parabola that its value implies.
void search_line(Ascent& ascent, const Candidate& from, ThetaStep step);

/// Puts thetas that are close to a bound on it, where that loses nothing.
void settle_on_bounds(Ascent& ascent);

inline bool is_on_bound(double theta) { return theta == 0 || theta >= max_fitted_theta; }

/// The exact log-likelihood to second order in the thetas, which are not independent under partial orders.
struct Curvature {
  std::vector<double> gradient;
  Matrix information;
};

/// By finite differences at the best model, with zeros for the thetas on a bound. None if that is predicted
/// to take over `seconds`.
std::optional<Curvature> exact_curvature(Ascent& ascent, double seconds);

/// The outer product of the rows' scores, which tends to the same as voters grow.
Matrix empirical_information(const Matrix& scores, std::span<const double> voters);

/// The inverse over the thetas that are off the bounds and identified, with zeros for the rest.
Matrix covariance(Matrix information, std::span<const double> thetas);

}  // namespace mallownet

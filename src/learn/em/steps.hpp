#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learn/em/ascent.hpp"

// The steps that an Ascent takes beside those of EM: in the structure, and in the thetas.
namespace mallownet {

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

#pragma once

#include <span>
#include <vector>

#include "learn/em/ascent.hpp"

namespace mallownet {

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

}  // namespace mallownet

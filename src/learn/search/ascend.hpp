#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/search/surrogate.hpp"

// Going uphill on a smooth function within bounds.
namespace mallownet {

struct Evaluation {
  double value;
  std::vector<double> gradient;
};

/// A variable, on a scale where a step of 1 is long but not absurd.
struct Coordinate {
  double value;
  double low;
  double high;
  double information;  ///< A guess at minus the second derivative.
};

struct StoppingRule {
  double tolerance;    ///< A gain that is not worth a step.
  double evaluations;  ///< The most to make. One is made in any case.
};

struct Ascent {
  double value;
  bool converged = false;
  int evaluations = 1;
};

/// Projected L-BFGS. The coordinates always hold the best point so far.
Ascent ascend(std::span<Coordinate> coordinates,
              const std::function<Evaluation(std::span<const double>)>& function, StoppingRule stopping);

/// The same over a model's thetas, up to `highest`, and its noise if the surrogate leaves that free. The
/// likelihood gives the gradients in that order. The surrogate only serves to guess the information.
Ascent ascend_thetas(Candidate& candidate, const std::function<Evaluation(const Candidate&)>& likelihood,
                     const Surrogate& surrogate, double highest, StoppingRule stopping);

}  // namespace mallownet

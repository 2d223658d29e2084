#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/search/stand_in.hpp"

// Going uphill on a smooth function within bounds.
namespace mallownet {

struct Slope {
  double value;
  std::vector<double> slopes;
};

/// A variable, on a scale where a step of 1 is long but not absurd.
struct Coordinate {
  double value;
  double low;
  double high;
  double information;  ///< A guess at minus the second derivative.
};

struct Patience {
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
              const std::function<Slope(std::span<const double>)>& function, Patience patience);

/// The same over a model's thetas, up to `highest`, and its noise if the stand-in leaves that free. The
/// likelihood gives the slopes in that order. The stand-in only serves to guess the information.
Ascent ascend_thetas(Candidate& candidate, const std::function<Slope(const Candidate&)>& likelihood,
                     const StandIn& stand_in, double highest, Patience patience);

}  // namespace mallownet

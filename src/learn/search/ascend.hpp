#pragma once

#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "learn/clock.hpp"

// Going uphill on a smooth function within bounds.
namespace mallownet {

inline double inner(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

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
  double tolerance;  ///< A gain that is not worth a step.
  int evaluations;   ///< The most to make. One is made in any case.
  Clock clock;       ///< No evaluation starts unless it has time for one like the last.
};

/// Projected L-BFGS. The coordinates always hold the best point so far. Returns whether that is a peak.
bool ascend(std::span<Coordinate> coordinates,
            const std::function<Evaluation(std::span<const double>)>& function, StoppingRule stopping);

}  // namespace mallownet

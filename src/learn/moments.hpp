#pragma once

#include <cmath>

namespace mallownet {

/// The mean and the variance of weighted values, by West's running update, in which nothing cancels.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared distances from the mean.

  void add(double value, double weight = 1) {
    if (weight == 0) return;
    count += weight;
    const double distance = value - mean;
    mean += distance * weight / count;
    squares += weight * distance * (value - mean);
  }
  /// The unbiased estimate of the values' variance. It is NaN unless there is more than one.
  double variance() const { return count > 1 ? squares / (count - 1) : NAN; }
  /// The standard error of the mean.
  double error() const { return std::sqrt(variance() / count); }
};

}  // namespace mallownet

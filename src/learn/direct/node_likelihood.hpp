#pragma once

#include <cmath>
#include <span>

// One node's log-likelihood, f(theta) = -theta inversions + sum_n weights[n] ln [n]!
namespace mallownet {

/// The distribution proportional to q^j on j = 0..n-1, for n = 1, 2, ... in turn. Its sum is [n], and its
/// mean and variance are the first two derivatives of -ln [n] and ln [n] in theta.
class Geometric {
 public:
  explicit Geometric(double theta) : q_(std::exp(-theta)) {}

  void grow() {
    power_ = power_ < 1e-100 ? 0 : power_ * q_;  // Denormal numbers are slow.
    ++last_;
    sum_ += power_;
    first_ += last_ * power_;
    second_ += last_ * last_ * power_;
  }
  double sum() const { return sum_; }
  double mean() const { return first_ / sum_; }
  double variance() const { return second_ / sum_ - mean() * mean(); }

 private:
  double q_;
  double power_ = 1;
  double last_ = 0;
  double sum_ = 1;
  double first_ = 0;
  double second_ = 0;
};

struct NodeFit {
  double theta = 0;
  double log_likelihood = 0;
  double information = 0;  ///< -f''
  bool is_identified = true;
};

double value_at(double theta, std::span<const double> weights, double inversions);

/// The peak of f in [low, high], by Newton's method from `theta`, with bisection wherever that strays.
NodeFit find_peak(std::span<const double> weights, double inversions, double low, double theta, double high);

}  // namespace mallownet

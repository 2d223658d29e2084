#include "learn/direct/objective.hpp"

#include <numeric>

// ln [n] is a term of every factorial from [n]! on, so its weight is a tail sum.
namespace mallownet {
namespace {

struct Derivatives {
  double first;
  double second;
};

Derivatives derivatives_at(double theta, std::span<const double> weights, double inversions) {
  Derivatives derivatives{-inversions, 0};
  Geometric geometric(theta);
  double weight = std::reduce(weights.begin(), weights.end());
  for (std::size_t n = 2; n < weights.size(); weight -= weights[n++]) {
    geometric.grow();
    if (weight == 0) continue;
    derivatives.first -= weight * geometric.mean();
    derivatives.second += weight * geometric.variance();
  }
  return derivatives;
}

}  // namespace

double value_at(double theta, std::span<const double> weights, double inversions) {
  double value = -theta * inversions;
  Geometric geometric(theta);
  double weight = std::reduce(weights.begin(), weights.end());
  double product = 1;
  for (std::size_t n = 2; n < weights.size(); weight -= weights[n++]) {
    geometric.grow();
    product *= geometric.sum();
    if (weights[n] == 0 && product < 1e290) continue;
    value += weight * std::log(product);
    product = 1;
  }
  return value;
}

NodeFit find_peak(std::span<const double> weights, double inversions, double low, double theta, double high) {
  const double width = high - low;
  Derivatives derivatives{};
  for (double step = width; std::abs(step) > 1e-6 * width; theta += step) {
    derivatives = derivatives_at(theta, weights, inversions);
    (derivatives.first > 0 ? low : high) = theta;
    step = -derivatives.first / derivatives.second;
    if (!(derivatives.second < 0 && low <= theta + step && theta + step <= high))
      step = (low + high) / 2 - theta;
  }
  if (theta < 1e-9 * width) theta = 0;  // An even vote, but for rounding.
  return {theta, value_at(theta, weights, inversions), -derivatives.second};
}

}  // namespace mallownet

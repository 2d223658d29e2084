#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace mallownet {

/// sum += factor * terms
inline void add_scaled(std::span<double> sum, double factor, std::span<const double> terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) sum[i] += factor * terms[i];
}

/// Turns the logarithms of weights into shares that sum to 1, and returns the logarithm of their total.
inline double to_shares(std::span<double> logs) {
  constexpr double negligible = -700;  // Below this, exp is slow.
  const double largest = std::ranges::max(logs);
  double total = 0;
  for (double& share : logs) total += share = share - largest > negligible ? std::exp(share - largest) : 0;
  for (double& share : logs) share /= total;
  return largest + std::log(total);
}

}  // namespace mallownet

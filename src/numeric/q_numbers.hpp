#pragma once

#include <algorithm>
#include <cmath>

// With q = exp(-theta), [n] = 1 + q + ... + q^(n-1).
namespace mallownet {

/// [n], to full precision even near q = 1.
inline double q_number(int n, double theta) {
  return theta == 0 ? n : std::expm1(-theta * n) / std::expm1(-theta);
}

/// ln([n]! / [n - k]!), in time k.
inline double log_q_falling(int n, int k, double theta) {
  constexpr int batch = 32;  // So many factors below 2^31 cannot overflow.
  const double q = k > 1 ? std::exp(-theta) : 0;
  double sum = 0;
  for (int from = std::max(n - k + 1, 2); from <= n; from += batch) {
    double factor = q_number(from, theta);
    double product = factor;
    for (int i = std::min(n - from, batch - 1); i > 0; --i) product *= factor = 1 + q * factor;
    sum += std::log(product);
  }
  return sum;
}

/// ln C(l, r) = ln([l + r]! / ([l]! [r]!)), the sum of q^inversions over the interleavings of l and r items.
inline double log_interleavings(int l, int r, double theta) {
  const int fewer = std::min(l, r);
  return log_q_falling(l + r, fewer, theta) - log_q_falling(fewer, fewer, theta);
}

}  // namespace mallownet

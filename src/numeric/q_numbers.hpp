#pragma once

#include <cmath>

// With q = exp(-theta), [n] = 1 + q + ... + q^(n-1).
namespace mallownet {

/// [n], to full precision even near q = 1.
inline double q_number(int n, double theta) {
  return theta == 0 ? n : std::expm1(-theta * n) / std::expm1(-theta);
}

}  // namespace mallownet

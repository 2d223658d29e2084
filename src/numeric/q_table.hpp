#pragma once

#include <vector>

#include "numeric/semiring.hpp"

namespace mallownet {

/// q^k and [k] for k = 0..size, as sums in the scalar S. So for Best, [k] is its largest term, 1.
template <class S>
struct QTable {
  double theta;
  std::vector<S> power;
  std::vector<S> number;

  QTable(double dispersion, int size) : theta(dispersion), power(size + 1), number(size + 1) {
    constexpr int stretch = 16;  // A fresh exp this often keeps rounding errors from adding up.
    const S q = from_log<S>(-theta);
    for (int k = 0; k <= size; ++k) power[k] = k % stretch == 0 ? from_log<S>(-theta * k) : power[k - 1] * q;
    for (int k = 1; k <= size; ++k) number[k] = number[k - 1] + power[k - 1];
  }
};

}  // namespace mallownet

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
    for (int k = 0; k <= size; ++k)
      power[k] = k % stretch == 0 ? from_log<S>(-theta * k)
                 : k < stretch    ? power[k - 1] * q
                                  : power[k - k % stretch] * power[k % stretch];
    if constexpr (std::is_same_v<S, Wide>) {  // [k] fits a double, whose sums are far quicker.
      constexpr double negligible = 100;
      double sum = 0;
      for (int k = 0; k < size; ++k)
        number[k + 1] = sum += theta * k < negligible ? static_cast<double>(power[k]) : 0;
    } else {
      for (int k = 0; k < size; ++k) number[k + 1] = number[k] + power[k];
    }
  }
};

}  // namespace mallownet

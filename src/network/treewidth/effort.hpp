#pragma once

#include "mallownet/resources.hpp"

namespace mallownet {

/// What a search may still spend. It counts steps of about a nanosecond and never reads the clock, so a
/// result is the same on every machine.
struct Effort {
  double steps;
  const Budget& budget;  ///< It is told of each step, which lets the caller cancel.

  /// Returns whether any steps are left.
  bool spend(double used) {
    budget.advance(used);
    return (steps -= used) > 0;
  }
};

}  // namespace mallownet

#pragma once

#include <utility>

#include "mallownet/resources.hpp"

namespace mallownet {

/// What a search may still spend. It counts steps of about a nanosecond and never reads the clock, so a
/// result is the same on every machine.
struct Effort {
  double steps;
  const Budget& budget;  ///< It is told of the steps, which lets the caller cancel.
  double unreported = 0;

  /// Returns whether any steps are left.
  bool spend(double used) {
    constexpr double steps_per_report = 1e5;  // A report can take longer than the work between two calls.
    if ((unreported += used) > steps_per_report) budget.advance(std::exchange(unreported, 0));
    return (steps -= used) > 0;
  }
};

}  // namespace mallownet

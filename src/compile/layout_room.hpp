#pragma once

#include <cmath>

#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// Bytes that a layout takes at its peak, beside its input. They are measured, with the working copies.
namespace layout_bytes {
constexpr double model_item = 85;
constexpr double piece_item = 150;
constexpr double step = 650;
constexpr double bound = 150;
// This covers its table's function, its name, and its vertex in an elimination.
constexpr double variable = 1000;

inline double of(const Network& network) { return network.variables.size() * variable; }
}  // namespace layout_bytes

/// The memory that a network's layout may take, and how much of it is spoken for.
struct LayoutRoom {
  double limit = HUGE_VAL;
  double held = 0;

  /// The room with so much more held. Throws LimitError if that is past the limit.
  LayoutRoom holding(double bytes) const {
    if (held + bytes > limit)
      Resources{.memory_bytes = limit}.require({.memory_bytes = held + bytes}, "laying out the network");
    return {limit, held + bytes};
  }
};

}  // namespace mallownet

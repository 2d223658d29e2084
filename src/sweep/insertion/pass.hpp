#pragma once

#include "numeric/packet.hpp"

namespace mallownet {

/// Each kernel is a linear map from one block to another, and serves every pass.
enum class Pass {
  forward,
  backward,   ///< It applies the transpose (backward.hpp). Backward blocks are padded with zeros too.
  measuring,  ///< A backward pass that also reads the forward block of the same shape as its result.
};

/// What a measuring kernel returns: sums over the ways through it, each weighed by its forward cell, its slot
/// and its backward cell. The move's factor is left out. T is a scalar, or a packet of sums in the making.
template <class T>
struct Traffic {
  T weight{};
  T inversions{};  ///< Each way also counts the inversions that the item makes.

  void operator+=(const Traffic& other) { weight += other.weight, inversions += other.inversions; }
};

template <class S>
using TrafficByLane = Traffic<typename Packet<S>::Value>;

template <class S>
Traffic<S> sum_of_lanes(const TrafficByLane<S>& traffic) {
  return {Packet<S>::sum(traffic.weight), Packet<S>::sum(traffic.inversions)};
}

}  // namespace mallownet

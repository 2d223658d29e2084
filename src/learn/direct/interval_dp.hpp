#pragma once

#include "learn/candidate.hpp"
#include "learn/deadline.hpp"
#include "mallownet/inference.hpp"

namespace mallownet {

struct IntervalOptions {
  /// Lets a node take a negative theta, and then swaps its children, which changes the order.
  bool may_swap = false;
  /// No subtree has more items than this, but for those that hold the order's last item.
  int widest = 1 << 30;
};

/// StructByDP (Meek and Meila): the best tree over a leaf order, by dynamic programming over its intervals.
Candidate struct_by_dp(const Objective& objective, const Ranking& order, const IntervalOptions& options = {},
                       const Deadline& deadline = {});

Cost struct_by_dp_cost(const Objective& objective, int widest);

/// The largest `widest` that the budget allows, though only a lack of memory takes it below 32.
int widest_within(const Objective& objective, const Cost& budget);

}  // namespace mallownet

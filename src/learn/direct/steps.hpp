#pragma once

#include <optional>

#include "learn/candidate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/resources.hpp"

// The steps of a search for structure: for Mallows, for generalized Mallows, for trees, and exhaustive.
namespace mallownet {

// Whatever the ties and theta, the best Mallows centre is the order with the fewest inversions against the
// pairwise counts. That is Kemeny's order.

/// margins[a][b] = beats[a][b] - beats[b][a]
Matrix margins_of(const Matrix& beats);

/// The items by their total margins, which is the order of their Borda counts.
Ranking borda_order(const Matrix& beats);

/// Moves single items to their best places until none gains.
void descend_by_insertions(const Matrix& margins, Ranking& order, const Budget& budget);

/// Cuts `order` wherever every item before the cut beats or ties every item after it, which some optimum
/// then obeys too, and puts each segment that `limit` allows in its best order. Returns whether that was all.
bool solve_segments(const Matrix& margins, Ranking& order, const Cost& limit, const Budget& budget);

/// One pass that moves each item to its best place nearby, under generalized Mallows with every theta
/// refitted. Returns whether any moved.
bool move_stages(const Objective& objective, Ranking& order, const Budget& budget);

double move_stages_seconds(const Objective& objective);

struct IntervalOptions {
  /// Lets a node take a negative theta, and then swaps its children, which changes the order.
  bool may_swap = false;
  /// No subtree has more items than this, but for those that hold the order's last item.
  int widest = 1 << 30;
};

/// StructByDP (Meek and Meila): the best tree over a leaf order, by dynamic programming over its intervals.
Candidate struct_by_dp(const Objective& objective, const Ranking& order, const IntervalOptions& options = {},
                       const Budget& budget = Budget());

Cost struct_by_dp_cost(const Objective& objective, int widest);

/// The largest `widest` that the limit allows, though only a lack of memory takes it below 32.
int widest_within(const Objective& objective, const Cost& limit);

Cost subset_cost(const Objective& objective, Family family);

/// The best tree or generalized Mallows model of all, by dynamic programming over subsets: 3^m / 2 splits
/// for a tree, and m 2^m / 2 for the other. None if that would cost more than `limit`.
std::optional<Candidate> best_over_subsets(const Objective& objective, Family family, const Cost& limit,
                                           const Budget& budget = Budget());

}  // namespace mallownet

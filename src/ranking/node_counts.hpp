#pragma once

#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// A node with `left` and `right` items of one grade under its children, both at least 1. Their order is all
/// that a partial ranking leaves open there. A grade of n items has n - 1 ties.
struct Tie {
  int node;
  int left;
  int right;
};

/// Grade by grade, the tie that separates each item of the grade from the next. Takes O(m log m) in all.
std::vector<Tie> find_ties(const Model& model, const Chain& grades);

/// The inversions of `ranking` at each node, in O(m log m) whatever the tree's shape.
std::vector<double> node_inversions(const Model& model, const Ranking& ranking);

}  // namespace mallownet

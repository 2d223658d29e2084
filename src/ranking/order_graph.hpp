#pragma once

#include <span>
#include <vector>

#include "mallownet/partial_order.hpp"

namespace mallownet {

/// An order's statements as a graph of linear size. Vertices below `items` are the items. The others are
/// gates, one between each two adjacent groups: arcs lead from the better group in, and out to the worse.
class OrderGraph {
 public:
  OrderGraph(int items, std::span<const Chain> chains);
  explicit OrderGraph(const PartialOrder& order) : OrderGraph(order.size(), order.chains()) {}

  int size() const { return static_cast<int>(arcs_.size()); }
  bool is_item(int vertex) const { return vertex < items_; }
  std::span<const int> after(int vertex) const { return arcs_[vertex]; }
  /// Each vertex before those that it points to. Vertices on or behind a cycle are missing.
  std::vector<int> sorted() const;

 private:
  int items_;
  std::vector<std::span<const int>> arcs_;  // A gate's arcs are the order's own group.
  std::vector<int> gates_by_item_;
};

}  // namespace mallownet

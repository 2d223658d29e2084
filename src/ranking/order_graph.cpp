#include "ranking/order_graph.hpp"

#include <numeric>

namespace mallownet {

OrderGraph::OrderGraph(int items, std::span<const Chain> chains) : items_(items), arcs_(items_) {
  std::vector<int> start(items_ + 1);
  for (const Chain& chain : chains)
    for (std::size_t g = 0; g + 1 < chain.size(); ++g)
      for (const Item item : chain[g]) ++start[item + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  gates_by_item_.resize(start.back());
  for (Item item = 0; item < items_; ++item)
    arcs_[item] = std::span(gates_by_item_).subspan(start[item], start[item + 1] - start[item]);

  for (const Chain& chain : chains)
    for (std::size_t g = 0; g + 1 < chain.size(); ++g) {
      for (const Item item : chain[g]) gates_by_item_[start[item]++] = size();
      arcs_.emplace_back(chain[g + 1]);
    }
}

std::vector<int> OrderGraph::sorted() const {
  std::vector<int> waiting(size());
  for (const auto& arcs : arcs_)
    for (const int to : arcs) ++waiting[to];
  std::vector<int> order;
  order.reserve(size());
  for (int vertex = 0; vertex < size(); ++vertex)
    if (waiting[vertex] == 0) order.push_back(vertex);
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const int to : arcs_[order[next]])
      if (--waiting[to] == 0) order.push_back(to);
  return order;
}

}  // namespace mallownet

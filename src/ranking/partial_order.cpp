#include "mallownet/partial_order.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "ranking/order_graph.hpp"

namespace mallownet {
namespace {

template <class T>
void sort_and_merge(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// For each vertex, the most items on a path that leads to it.
std::vector<int> depths(const OrderGraph& graph) {
  std::vector<int> depth(graph.size());
  for (const int from : graph.sorted())
    for (const int to : graph.after(from)) depth[to] = std::max(depth[to], depth[from] + graph.is_item(from));
  return depth;
}

}  // namespace

PartialOrder::PartialOrder(int items, std::vector<Chain> chains) : items_(items), chains_(std::move(chains)) {
  for (Chain& chain : chains_) {
    std::erase_if(chain, [](const Group& group) { return group.empty(); });
    for (Group& group : chain) {
      sort_and_merge(group);
      if (group.front() < 0 || group.back() >= items) throw std::invalid_argument("no such item");
    }
  }
  std::erase_if(chains_, [](const Chain& chain) { return chain.size() < 2; });
  sort_and_merge(chains_);
}

std::vector<Item> PartialOrder::find_cycle() const {
  const OrderGraph graph(*this);
  std::vector<bool> sorted(graph.size());
  for (const int vertex : graph.sorted()) sorted[vertex] = true;
  int start = static_cast<int>(std::find(sorted.begin(), sorted.end(), false) - sorted.begin());
  if (start == graph.size()) return {};

  // Every unsorted vertex has an unsorted predecessor, so a long walk back ends on a cycle.
  std::vector<int> before(graph.size());
  for (int from = 0; from < graph.size(); ++from)
    if (!sorted[from])
      for (const int to : graph.after(from)) before[to] = from;
  for (int step = 0; step < graph.size(); ++step) start = before[start];
  std::vector<Item> cycle;
  int vertex = start;
  do {
    if (graph.is_item(vertex)) cycle.push_back(vertex);
    vertex = before[vertex];
  } while (vertex != start);
  std::ranges::reverse(cycle);
  std::rotate(cycle.begin(), std::ranges::min_element(cycle), cycle.end());
  return cycle;
}

// The grades can only be the items of equal depth. They are right if each item beats the whole next one,
// and no path is short enough for that but the one through a single gate.
std::optional<Chain> PartialOrder::grades() const {
  if (chains_.size() == 1) {  // As in most rows of a data set.
    std::size_t named = 0;
    for (const Group& group : chains_.front()) named += group.size();
    return std::cmp_equal(named, items_) ? std::optional(chains_.front()) : std::nullopt;
  }
  const OrderGraph graph(*this);
  const std::vector<int> depth = depths(graph);
  Chain grades;
  for (Item item = 0; item < items_; ++item) {
    grades.resize(std::max<std::size_t>(grades.size(), depth[item] + 1));
    grades[depth[item]].push_back(item);
  }

  std::vector<Item> beaten_by(items_, -1);
  for (std::size_t g = 0; g + 1 < grades.size(); ++g) {
    std::map<std::vector<int>, Item> by_gates;  // Items with the same gates need one look.
    for (const Item item : grades[g]) by_gates[{graph.after(item).begin(), graph.after(item).end()}] = item;
    for (const auto& [gates, item] : by_gates) {
      std::size_t beaten = 0;
      for (const int gate : gates)
        for (const Item loser : graph.after(gate))
          if (depth[loser] == depth[item] + 1 && std::exchange(beaten_by[loser], item) != item) ++beaten;
      if (beaten < grades[g + 1].size()) return std::nullopt;
    }
  }
  return grades;
}

PartialOrder PartialOrder::relabelled(std::span<const Item> new_item, int items) const {
  std::vector<Chain> chains = chains_;
  for (Chain& chain : chains)
    for (Group& group : chain) {
      for (Item& item : group) item = new_item[item];
      std::erase(group, -1);
    }
  return PartialOrder(items, std::move(chains));
}

PartialOrder PartialOrder::joined(const PartialOrder& other) const {
  std::vector<Chain> chains = chains_;
  chains.insert(chains.end(), other.chains_.begin(), other.chains_.end());
  return PartialOrder(items_, std::move(chains));
}

}  // namespace mallownet

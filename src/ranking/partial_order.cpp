#include "mallownet/partial_order.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ranking/groups.hpp"
#include "ranking/relations.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// For each vertex, the most items on a path that leads to it.
std::vector<int> depths(const OrderGraph& graph) {
  std::vector<int> depth(graph.size());
  for (const int from : graph.sorted())
    for (const int to : graph.after(from)) depth[to] = std::max(depth[to], depth[from] + graph.is_item(from));
  return depth;
}

struct Layers {
  Chain items;                  // By depth.
  std::vector<bool> cut_after;  // Whether each item down to this depth beats every deeper one.
};

// The order splits in series after a layer if each item down to that layer beats every deeper one. It is
// enough to check the items that beat nothing else down to that layer: each must beat the whole next layer.
// It can do so only directly, through one gate, since any longer path would end deeper.
Layers layers_of(const PartialOrder& order) {
  if (order.is_one_chain()) return {order.chains()[0], std::vector(order.chains()[0].size() - 1, true)};
  const OrderGraph graph(order);
  const std::vector<int> depth = depths(graph);
  Layers layers;
  std::map<std::pair<int, std::vector<int>>, Item> kinds;  // One look serves items of equal depth and gates.
  for (Item item = 0; item < order.size(); ++item) {
    layers.items.resize(std::max<std::size_t>(layers.items.size(), depth[item] + 1));
    layers.items[depth[item]].push_back(item);
    kinds[{depth[item], {graph.after(item).begin(), graph.after(item).end()}}] = item;
  }

  const int count = int_size(layers.items);
  std::vector<Item> beaten_by(order.size(), -1);
  std::vector<int> spoils_until(count);
  for (const auto& [kind, item] : kinds) {
    int nearest = count;
    std::size_t beaten = 0;  // In the nearest layer.
    for (const int gate : graph.after(item))
      for (const Item loser : graph.after(gate)) {
        if (depth[loser] < nearest) nearest = depth[loser], beaten = 0;
        if (depth[loser] == nearest && std::exchange(beaten_by[loser], item) != item) ++beaten;
      }
    const bool whole = nearest == count || beaten == layers.items[nearest].size();
    spoils_until[depth[item]] = std::max(spoils_until[depth[item]], whole ? nearest - 1 : nearest);
  }
  for (int cut = 0, spoiled = 0; cut + 1 < count; ++cut) {
    spoiled = std::max(spoiled, spoils_until[cut]);
    layers.cut_after.push_back(spoiled <= cut);
  }
  return layers;
}

bool repeats_an_item(int items, const Chain& chain) {
  std::vector<bool> seen(items);
  for (const Group& group : chain)
    for (const Item item : group) {
      if (seen[item]) return true;
      seen[item] = true;
    }
  return false;
}

std::vector<Item> find_cycle(int items, std::span<const Chain> chains) {
  if (chains.empty() || (chains.size() == 1 && !repeats_an_item(items, chains[0]))) return {};
  const OrderGraph graph(items, chains);
  std::vector<bool> sorted(graph.size());
  for (const int vertex : graph.sorted()) sorted[vertex] = true;
  int start = index_in(sorted, false);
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
  cycle.push_back(cycle.front());
  return cycle;
}

std::vector<Chain> chains_of_both(const PartialOrder& a, const PartialOrder& b) {
  misuse_if(a.size() != b.size(), "the two orders differ in their items");
  std::vector<Chain> chains = a.chains();
  append(chains, b.chains());
  return chains;
}

std::vector<Report> added_up(std::vector<Report> reports, int items) {
  std::sort(reports.begin(), reports.end());
  std::vector<Report> sums;
  for (const auto& [winner, loser, count] : reports) {
    misuse_if(std::min(winner, loser) < 0 || std::max(winner, loser) >= items, "no such item");
    misuse_if(winner == loser || count < 1, "a report has two items and a positive count");
    if (sums.empty() || sums.back().winner != winner || sums.back().loser != loser)
      sums.push_back({winner, loser, 0});
    sums.back().count += count;
  }
  return sums;
}

}  // namespace

PartialOrder::PartialOrder(int items, std::vector<Chain> chains, std::vector<Report> reports)
    : items_(items), chains_(std::move(chains)), reports_(added_up(std::move(reports), items)) {
  for (Chain& chain : chains_) {
    std::erase_if(chain, [](const Group& group) { return group.empty(); });
    for (Group& group : chain) {
      sort_unique(group);
      misuse_if(group.front() < 0 || group.back() >= items, "no such item");
    }
  }
  std::erase_if(chains_, [](const Chain& chain) { return chain.size() < 2; });
  sort_unique(chains_);
  if (auto cycle = find_cycle(items_, chains_); !cycle.empty()) throw CycleError(std::move(cycle));
}

std::vector<Item> PartialOrder::cycle_with(const PartialOrder& other) const {
  return find_cycle(items_, chains_of_both(*this, other));
}

bool PartialOrder::is_one_chain() const {
  return chains_.size() == 1 && reports_.empty() && std::cmp_equal(mentions_in(chains_[0]), items_);
}

Chain PartialOrder::series() const {
  const Layers layers = layers_of(*this);
  Chain parts(1);
  for (std::size_t depth = 0; depth < layers.items.size(); ++depth) {
    if (depth > 0 && layers.cut_after[depth - 1]) parts.emplace_back();
    append(parts.back(), layers.items[depth]);
  }
  for (Group& part : parts) std::ranges::sort(part);
  return parts;
}

std::optional<Chain> PartialOrder::grades() const {
  if (!reports_.empty()) return std::nullopt;
  Layers layers = layers_of(*this);
  if (contains(layers.cut_after, false)) return std::nullopt;
  return std::move(layers.items);
}

PartialOrder PartialOrder::relabelled(std::span<const Item> new_item, int items) const {
  misuse_if(std::ssize(new_item) != items_, "each item needs a new number");
  std::vector<Chain> chains = chains_;
  for (Chain& chain : chains)
    for (Group& group : chain) {
      for (Item& item : group) item = new_item[item];
      std::erase(group, -1);
    }
  std::vector<Report> reports;
  for (const auto& [winner, loser, count] : reports_)
    if (new_item[winner] >= 0 && new_item[loser] >= 0)
      reports.push_back({new_item[winner], new_item[loser], count});
  return PartialOrder(items, std::move(chains), std::move(reports));
}

PartialOrder PartialOrder::joined(const PartialOrder& other) const {
  std::vector<Report> reports = reports_;
  append(reports, other.reports_);
  return PartialOrder(items_, chains_of_both(*this, other), std::move(reports));
}

PartialOrder PartialOrder::made_certain() const {
  std::vector<Chain> chains = chains_;
  for (const Report& report : reports_) chains.push_back({{report.winner}, {report.loser}});
  return PartialOrder(items_, std::move(chains));
}

}  // namespace mallownet

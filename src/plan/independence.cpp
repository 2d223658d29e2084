#include "plan/independence.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>
#include <utility>

#include "mallownet/error.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

constexpr double max_items_in_pieces = 2e7;  // Nested pieces repeat items.

std::vector<Group> connected_components(const PartialOrder& order, const Group& together) {
  boost::disjoint_sets_with_storage<> sets(order.size());
  for (const Chain& chain : order.chains())
    for (const Group& group : chain)
      for (const Item item : group) sets.union_set(item, chain[0][0]);
  for (const Report& report : order.reports()) sets.union_set(report.winner, report.loser);
  std::vector<bool> named = named_items(order);
  for (const Item item : together) named[item] = true, sets.union_set(item, together[0]);
  std::vector<int> index(order.size(), -1);
  std::vector<Group> components;
  for (Item item = 0; item < order.size(); ++item) {
    if (!named[item]) continue;
    int& component = index[sets.find_set(item)];
    if (component < 0) component = static_cast<int>(components.size()), components.emplace_back();
    components[component].push_back(item);
  }
  return components;
}

// Takes the narrowest set of components. It is a piece if no other has an item in its closed interval, and
// otherwise it swallows those.
std::vector<PieceItems> peel(const Model& model, std::vector<Group> sets, Nesting nesting) {
  std::map<Item, int> owner;
  std::vector<Interval> spans(sets.size());
  std::set<std::pair<int, int>> by_width;
  const auto key = [&](int set) { return std::pair(spans[set].last - spans[set].first, set); };
  const auto enqueue = [&](int set) {
    std::ranges::sort(sets[set]);
    spans[set] = closed_around(model, {sets[set].front(), sets[set].back()});
    by_width.insert(key(set));
  };
  for (int set = 0; set < std::ssize(sets); ++set) {
    for (const Item item : sets[set]) owner[item] = set;
    enqueue(set);
  }

  std::vector<int> peeled;
  while (!by_width.empty()) {
    const int set = by_width.extract(by_width.begin()).value().second;
    const std::size_t size = sets[set].size();
    const auto begin = owner.lower_bound(spans[set].first);
    const auto end = owner.upper_bound(spans[set].last);
    for (auto at = begin; at != end; ++at) {
      if (at->second == set) continue;
      by_width.erase(key(at->second));
      for (const Item item : std::exchange(sets[at->second], {}))
        owner[item] = set, sets[set].push_back(item);
    }
    if (sets[set].size() > size) {
      enqueue(set);
      continue;
    }
    peeled.push_back(set);
    if (nesting == Nesting::allowed) owner.erase(begin, end);
  }

  std::erase_if(peeled, [&](int set) { return sets[set].empty(); });
  std::ranges::sort(peeled, {}, [&](int set) { return std::pair(spans[set].first, -spans[set].last); });
  std::vector<PieceItems> pieces;
  double total = 0;
  for (const int set : peeled) {
    if ((total += key(set).first) > max_items_in_pieces)
      throw LimitError("the nested comparisons span more than 20,000,000 items in all");
    pieces.push_back({std::move(sets[set]), items_between(spans[set].first, spans[set].last)});
  }
  return pieces;
}

}  // namespace

Interval closed_around(const Model& model, Interval inner) {
  if (inner.first == inner.last) return inner;
  int top = inner.first;  // The node after a subtree's last item is an ancestor of the subtree.
  while (model.node(top).last < inner.last) top = model.node(top).last;
  const auto unit_around = [&](Item item) {
    int k = top;
    while (k != Model::leaf && model.node(k).parameter == model.node(top).parameter)
      k = item <= k ? model.node(k).left : model.node(k).right;
    return k == Model::leaf ? Interval{item, item} : Interval{model.node(k).first, model.node(k).last};
  };
  return {unit_around(inner.first).first, unit_around(inner.last).last};
}

std::vector<PieceItems> independent_items(const Model& model, const PartialOrder& order, Nesting nesting,
                                          const Group& together) {
  std::vector<Group> components = connected_components(order, together);
  if (components.empty()) return {};
  if (model.size() == 1 || !model.is_tied() || model.node(0).parameter != Model::fixed_at_zero)
    return peel(model, std::move(components), nesting);
  std::vector<PieceItems> pieces;  // Under the uniform distribution every set of items is closed.
  pieces.reserve(components.size());
  for (const Group& component : components) pieces.push_back({component, component});
  return pieces;
}

}  // namespace mallownet

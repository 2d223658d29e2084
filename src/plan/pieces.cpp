#include "plan/pieces.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "mallownet/error.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr double max_items_in_pieces = 2e7;  // Nested pieces repeat items.

std::vector<Group> connected_components(const PartialOrder& order, const Group& together) {
  boost::disjoint_sets_with_storage<> sets(order.size());
  std::vector<bool> named(order.size());
  const auto join = [&](Item a, Item b) { named[a] = named[b] = true, sets.union_set(a, b); };
  for (const Chain& chain : order.chains())
    for (const Group& group : chain)
      for (const Item item : group) join(item, chain[0][0]);
  for (const Report& report : order.reports()) join(report.winner, report.loser);
  for (const Item item : together) join(item, together[0]);
  std::vector<int> index(order.size(), -1);
  std::vector<Group> components;
  for (Item item = 0; item < order.size(); ++item) {
    if (!named[item]) continue;
    int& component = index[sets.find_set(item)];
    if (component < 0) component = int_size(components), components.emplace_back();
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

// The children of `piece`, which keeps only the evidence that they do not take.
std::vector<Piece> split_once(Piece& piece, Nesting nesting, const std::function<void(int)>& announce) {
  const int size = piece.model.size();
  Chain grades = piece.evidence.series();
  std::vector<Group> named = grades;
  std::vector<Group> items = grades;
  if (grades.size() == 1) {
    named.clear();
    items.clear();
    for (PieceItems& child : independent_items(piece.model, piece.evidence, nesting)) {
      named.push_back(std::move(child.named));
      items.push_back(std::move(child.items));
    }
    if (items.size() == 1 && std::ssize(items[0]) == size) return {};
  }

  const std::vector<int> child_of = group_of_each(size, named);
  auto chains = chains_by_part(piece.evidence, child_of, named.size());
  auto reports = reports_by_part(piece.evidence, child_of, named.size());
  std::vector<Piece> children;
  for (std::size_t c = 0; c < items.size(); ++c) {
    if (chains[c].empty() && reports[c].empty()) continue;
    if (announce) announce(int_size(items[c]));
    Piece child{piece.model.restricted_to(items[c]),
                order_over(items[c], std::move(chains[c]), std::move(reports[c]))};
    child.items = looked_up(piece.items, items[c]);
    child.in_parent = std::move(items[c]);
    children.push_back(std::move(child));
  }
  piece.evidence = PartialOrder(size, {grades}, reports_across(piece.evidence, child_of));
  piece.grades = std::move(grades);
  return children;
}

Piece first_piece(const Model& model, const PartialOrder& evidence, Settled settled) {
  Piece piece{model.with_names(ItemNames(model.size())), evidence, {}, all_items(model.size())};
  if (evidence.reports().empty() || settled == Settled::kept) return piece;
  if (model.noise() == 0) {
    piece.evidence = evidence.made_certain();
    return piece;
  }
  piece.evidence = PartialOrder(model.size(), evidence.chains(), net_reports(evidence));
  piece.settled.all = count_of(evidence.reports());
  piece.settled.wrong = (piece.settled.all - count_of(piece.evidence.reports())) / 2;
  return piece;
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
  // Under the uniform distribution every set of items is closed.
  return transformed(components, [](const Group& component) { return PieceItems{component, component}; });
}

std::vector<Piece> split_into_pieces(const Model& model, const PartialOrder& evidence, Nesting nesting,
                                     const std::function<void(int)>& announce, Settled settled) {
  misuse_if(model.size() != evidence.size(), "model and evidence differ in their items");
  misuse_if(model.is_mixture(), "a mixture splits one cluster at a time");
  std::vector<Piece> pieces;
  std::vector<Piece> waiting;  // Depth first, so that a piece is in order before those nested in it.
  waiting.push_back(first_piece(model, evidence, settled));
  while (!waiting.empty()) {
    pieces.push_back(std::move(waiting.back()));
    waiting.pop_back();
    std::vector<Piece> children = split_once(pieces.back(), nesting, announce);
    if (Piece& piece = pieces.back();
        settled == Settled::counted && !piece.needs_sweep() && !piece.evidence.reports().empty()) {
      const int size = piece.model.size();
      pieces.front().settled.wrong +=
          counts_under(piece.evidence.reports(), group_of_each(size, piece.grades)).wrong;
      piece.evidence = PartialOrder(size, {piece.grades});
    }
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      child->parent = int_size(pieces) - 1;
      waiting.push_back(std::move(*child));
    }
  }
  return pieces;
}

}  // namespace mallownet

#pragma once

#include <boost/dynamic_bitset.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "mallownet/partial_order.hpp"
#include "ranking/reports.hpp"
#include "support/sequences.hpp"

namespace mallownet {

/// An order's statements as a graph of linear size. Vertices below `items` are the items. The others are
/// gates, one between each two adjacent groups: arcs lead from the better group in, and out to the worse.
class OrderGraph {
 public:
  OrderGraph(int items, std::span<const Chain> chains);
  explicit OrderGraph(const PartialOrder& order) : OrderGraph(order.size(), order.chains()) {}

  int size() const { return int_size(arcs_); }
  bool is_item(int vertex) const { return vertex < items_; }
  std::span<const int> after(int vertex) const { return arcs_[vertex]; }
  /// Each vertex before those that it points to. Vertices on or behind a cycle are missing.
  std::vector<int> sorted() const;

 private:
  int items_;
  std::vector<std::span<const int>> arcs_;  // A gate's arcs are the order's own group.
  std::vector<int> gates_by_item_;
};

using Bits = boost::dynamic_bitset<std::uint64_t>;

template <class Visit>
void for_each_bit(const Bits& bits, Visit visit) {
  for (auto bit = bits.find_first(); bit != Bits::npos; bit = bits.find_next(bit))
    visit(static_cast<int>(bit));
}

/// What an order says of the items that one item beats, or of those that beat it.
struct Reach {
  Bits all;     ///< The transitive closure.
  Bits direct;  ///< The Hasse diagram.
};

/// An order as grades, and the closure of what it says within them. Sets hold indices into `linked`.
struct Relations {
  /// Without `grades`, everything is left to the closure.
  explicit Relations(const PartialOrder& order, const Group& also_linked = {}, const Chain& grades = {});

  bool graded;
  std::vector<int> grade;  ///< By item.
  Group linked;            ///< The items that are compared within their grade or in a report, ascending.
  std::vector<int> index;  ///< By item: its place in `linked`, or -1.
  std::vector<Reach> losers;
  std::vector<Reach> winners;
  std::vector<Report> reports;  ///< The order's. Their items are linked.
  std::vector<Group> rivals;    ///< By linked item: those that it shares a report with, as indices.

  /// (winner, loser), wherever no others imply it.
  std::vector<std::pair<Item, Item>> hasse_diagram() const {
    std::vector<std::pair<Item, Item>> arcs;
    for (const Item winner : linked)
      for_each_bit(losers[index[winner]].direct,
                   [&](int loser) { arcs.emplace_back(winner, linked[loser]); });
    return arcs;
  }

  /// How often `winner` was reported to beat `loser`.
  int times_reported(Item winner, Item loser) const { return count_of(reports, winner, loser); }
  bool is_free(Item item) const { return !graded && index[item] < 0; }
  /// Whether the order settles it.
  bool beats(Item winner, Item loser) const {
    if (grade[winner] != grade[loser]) return grade[winner] < grade[loser];
    return index[winner] >= 0 && index[loser] >= 0 && losers[index[winner]].all[index[loser]];
  }
  bool comparable(int a, int b) const { return losers[a].all[b] || winners[a].all[b]; }
};

}  // namespace mallownet

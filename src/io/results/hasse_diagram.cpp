#include "io/results/hasse_diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <ostream>

#include "mallownet/error.hpp"
#include "ranking/order_graph.hpp"
#include "support/graphviz.hpp"

namespace mallownet {

void write_hasse_diagram(std::ostream& out, const Problem& problem) {
  constexpr std::size_t most_items = 2000;
  using ItemSet = std::bitset<most_items>;

  std::vector<int> node_of(problem.names.size(), -1);
  std::vector<Item> named;
  for (const Chain& chain : problem.evidence.chains())
    for (const Group& group : chain)
      for (Item item : group)
        if (node_of[item] < 0) {
          node_of[item] = static_cast<int>(named.size());
          named.push_back(item);
        }
  if (named.size() > most_items)
    throw LimitError(
        fmt::format("the evidence names {} items, and a drawing may have {}", named.size(), most_items));

  out << dot_header("digraph", "evidence");
  for (Item item : named) out << fmt::format("  i{} [label={}];\n", item, dot_string(problem.names[item]));

  const OrderGraph graph(problem.evidence);
  std::vector<int> worst_first = graph.sorted();
  std::ranges::reverse(worst_first);
  std::vector<ItemSet> beaten(named.size());
  for (int winner : worst_first) {
    if (!graph.is_item(winner) || node_of[winner] < 0) continue;
    ItemSet stated;
    ItemSet implied;
    for (int gate : graph.after(winner))
      for (Item loser : graph.after(gate))
        if (!stated[node_of[loser]]) {
          stated.set(node_of[loser]);
          implied |= beaten[node_of[loser]];
        }
    for (std::size_t node = 0; node < named.size(); ++node)
      if (stated[node] && !implied[node]) out << fmt::format("  i{} -> i{};\n", winner, named[node]);
    beaten[node_of[winner]] = stated | implied;
  }
  out << "}\n";
}

}  // namespace mallownet

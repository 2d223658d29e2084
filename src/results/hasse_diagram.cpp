#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "mallownet/drawings.hpp"
#include "ranking/groups.hpp"
#include "ranking/relations.hpp"
#include "support/graphviz.hpp"

namespace mallownet {

void write_hasse_diagram(std::ostream& out, const Problem& problem) {
  constexpr int most_items = 2000;
  if (const auto named = std::ssize(items_named_by(problem.evidence)); named > most_items)
    throw LimitError(
        fmt::format("the evidence names {} items, and a drawing may have {}", named, most_items));
  const Relations relations(problem.evidence);
  out << dot_header("digraph", "evidence");
  for (const Item item : relations.linked)
    out << fmt::format("  i{} [label={}];\n", item, dot_string(problem.names()[item]));
  for (const auto& [winner, loser] : relations.hasse_diagram())
    out << fmt::format("  i{} -> i{};\n", winner, loser);
  for (const auto& [winner, loser, count] : relations.reports)
    out << fmt::format("  i{} -> i{} [style=dashed{}];\n", winner, loser,
                       count > 1 ? fmt::format(", label=\"{}\"", count) : "");
  out << "}\n";
}

}  // namespace mallownet

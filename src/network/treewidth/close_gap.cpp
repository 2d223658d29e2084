#include "network/treewidth/close_gap.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "network/treewidth/block_search.hpp"
#include "network/treewidth/minors.hpp"

namespace mallownet {

void close_gap(const MoralGraph& graph, WidthReport& report, Effort effort) {
  constexpr double steps_to_copy_arc = 30;
  int& lower = report.treewidth_lower;
  int& upper = report.treewidth_upper;
  if (lower == upper) return;
  // Decides whether the minor's treewidth is at most `width`. A no raises the lower bound. A yes lowers the
  // upper one, if the minor is the graph itself.
  const auto decide = [&](const MoralGraph& minor, int width, Effort& share) {
    if (lower >= upper || !share.spend(steps_to_copy_arc * num_edges(minor))) return Verdict::unknown;
    Minor kernel = reduce(minor, width, share);
    const Verdict verdict = search_blocks(kernel.graph, width, share, kernel.removed);
    const bool is_whole = num_vertices(minor) == num_vertices(graph);
    if (verdict == Verdict::no) {
      lower = width + 1;
      report.proof = is_whole ? "exact search" : fmt::format("minor of {} vertices", num_vertices(minor));
    } else if (verdict == Verdict::yes && is_whole) {
      upper = width;
      report.heuristic = "exact search";
      report.narrowest_order = std::move(kernel.removed);
    }
    return verdict;
  };

  // A small minor often gives the same no as the graph, and much sooner. The smallest comes last.
  constexpr double shrinkage = 0.8;
  std::vector<MoralGraph> minors{graph};
  for (double size = std::min(num_vertices(graph), largest_searched_graph);
       effort.steps > 0 && (size *= shrinkage) > lower + 1;)
    minors.push_back(contract_to(minors.back(), size, effort).graph);

  // Either bound may be the wrong one, so they take turns, with ten times the effort in each round.
  for (const double share : {0.005, 0.045, 0.45}) {
    Effort from_below{share * effort.steps, effort.budget};
    Effort from_above = from_below;
    while (lower < upper) {
      const Verdict verdict = decide(minors.back(), lower, from_below);
      if (verdict == Verdict::unknown) break;
      if (verdict == Verdict::yes) minors.pop_back();
    }
    while (decide(graph, upper - 1, from_above) == Verdict::yes) continue;
  }
}

}  // namespace mallownet

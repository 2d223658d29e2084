#pragma once

#include <vector>

#include "network/moral_graph.hpp"
#include "network/treewidth/effort.hpp"

// Graphs that shrink as edges are contracted. Contraction never raises the treewidth, so a lower bound for a
// minor holds for the graph. Both functions stop early if the effort runs out.
namespace mallownet {

struct Minor {
  MoralGraph graph{};
  std::vector<int> removed{};  ///< The variables of the vertices that are gone, in order.
  int largest_degree = 0;      ///< The most neighbours that one of them had as it went.
};

/// Removes the almost simplicial vertices that have at most `width` neighbours. A vertex is almost simplicial
/// if all its neighbours but one form a clique, so that to eliminate it is to contract it into that one. The
/// graph therefore has a treewidth of at most `width` exactly if what is left has.
Minor reduce(const MoralGraph& graph, int width, Effort& effort);

/// Contracts a vertex of least degree again and again, until so many vertices are left. Treewidth is at least
/// the least degree, so `largest_degree` is a lower bound. It is known as the minor-min-width.
Minor contract_to(const MoralGraph& graph, int vertices, Effort& effort);

}  // namespace mallownet

#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <utility>
#include <vector>

#include "mallownet/network.hpp"

namespace mallownet {

struct MoralVertex {
  int variable;
  int size;
};

/// Each edge is stored as two arcs.
using MoralGraph = boost::compressed_sparse_row_graph<boost::directedS, MoralVertex, boost::no_property,
                                                      boost::no_property, int, std::size_t>;

/// The graph has a vertex for each variable that is neither observed nor one-valued, in the network's order,
/// and an edge between any two that share a table. Each vertex's neighbours are in ascending order.
MoralGraph moral_graph(const Network& network);

inline auto neighbours_of(int vertex, const MoralGraph& graph) {
  return boost::make_iterator_range(adjacent_vertices(vertex, graph));
}

/// Lists each edge once, with its lower vertex first.
std::vector<std::pair<int, int>> edges_of(const MoralGraph& graph);

}  // namespace mallownet

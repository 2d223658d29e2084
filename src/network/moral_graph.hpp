#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/range/iterator_range_core.hpp>

#include "mallownet/network.hpp"

namespace mallownet {

struct MoralVertex {
  int variable;
  int size;
};

/// Each edge is stored as two arcs, and a vertex's neighbours ascend.
using MoralGraph = boost::compressed_sparse_row_graph<boost::directedS, MoralVertex, boost::no_property,
                                                      boost::no_property, int, std::size_t>;

/// A vertex for each variable that is neither observed nor one-valued, in the network's order, and an edge
/// between any two that share a table.
MoralGraph moral_graph(const Network& network);

/// Treewidth is at least the least degree, and no minor has more than its graph. So this contracts a vertex
/// of least degree again and again, and returns the largest such degree.
int treewidth_lower_bound(const MoralGraph& graph);

}  // namespace mallownet

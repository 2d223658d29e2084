#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/range/iterator_range_core.hpp>

#include "mallownet/network.hpp"

namespace mallownet {

struct MoralVertex {
  int variable;
  int size;
};

/// Each edge is stored as two arcs.
using MoralGraph = boost::compressed_sparse_row_graph<boost::directedS, MoralVertex, boost::no_property,
                                                      boost::no_property, int, std::size_t>;

/// A vertex for each variable that is neither observed nor one-valued, in the network's order, and an edge
/// between any two that share a table. Each vertex's neighbours ascend.
MoralGraph moral_graph(const Network& network);

}  // namespace mallownet

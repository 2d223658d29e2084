#pragma once

#include <utility>
#include <vector>

#include "mallownet/network.hpp"

namespace mallownet {

struct MoralVertex {
  int variable;
  int size;
  std::vector<int> neighbours{};
};

using MoralGraph = std::vector<MoralVertex>;

/// The graph has a vertex for each variable that is neither observed nor one-valued, in the network's order,
/// and an edge between any two that share a table. Each vertex's neighbours are in ascending order.
MoralGraph moral_graph(const Network& network);

/// Lists each edge once, with its lower vertex first.
std::vector<std::pair<int, int>> edges_of(const MoralGraph& graph);

}  // namespace mallownet

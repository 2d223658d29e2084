#pragma once

#include "network/moral_graph.hpp"

namespace mallownet {

/// Treewidth is at least the least degree, and no minor has more than its graph. So this contracts a vertex
/// of least degree again and again, and returns the largest such degree.
int treewidth_lower_bound(const MoralGraph& graph);

}  // namespace mallownet

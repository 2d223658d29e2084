#pragma once

#include "mallownet/treewidth.hpp"
#include "network/moral_graph.hpp"
#include "network/treewidth/effort.hpp"

namespace mallownet {

/// Moves the report's bounds towards each other, until they meet or the effort is spent. It keeps the proof,
/// the heuristic and the narrowest order in step with them.
void close_gap(const MoralGraph& graph, WidthReport& report, Effort effort);

}  // namespace mallownet

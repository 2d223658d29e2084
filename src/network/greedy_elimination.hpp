#pragma once

#include <optional>

#include "network/elimination.hpp"
#include "network/moral_graph.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// A run is abandoned once it has passed both `width` and `cells`, or has used up `steps`.
struct Cutoff {
  int width = -1;
  double cells = HUGE_VAL;
  double steps = HUGE_VAL;  ///< Counted down.
};

/// Always eliminates the vertex that the heuristic scores lowest. With `noise`, scores are perturbed.
std::optional<Elimination> eliminate_greedily(const MoralGraph& graph, Heuristic heuristic, Cutoff& cutoff,
                                              Random* noise = nullptr);

}  // namespace mallownet

#pragma once

#include "learn/em/ascent.hpp"

// Moves on the exact likelihood. EM needs them: it fills what a voter left open from the current model, so
// the less the voters say, the more the filled data vote for the structure as it is.
namespace mallownet {

/// Moves items along the order until none gains. An item walks on until it has lost `patience` in
/// log-likelihood, so 0 tries only the neighbours. Returns whether any moved.
bool move_items(Ascent& ascent, double patience);

/// Lifts nodes of a tree above their parents while that gains. Returns whether any moved.
bool rotate_nodes(Ascent& ascent);

}  // namespace mallownet

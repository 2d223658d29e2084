#pragma once

#include "learn/candidate.hpp"
#include "learn/deadline.hpp"

namespace mallownet {

/// One pass that moves each item to its best place nearby, under generalized Mallows with every theta
/// refitted. Returns whether any moved.
bool move_stages(const Objective& objective, Ranking& order, const Deadline& deadline);

double move_stages_seconds(const Objective& objective);

}  // namespace mallownet

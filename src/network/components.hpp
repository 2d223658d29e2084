#pragma once

#include <vector>

#include "mallownet/network.hpp"

namespace mallownet {

/// The variables of each connected part of a Bayesian network, ascending.
std::vector<std::vector<int>> connected_parts(const Network& network);

/// One such part, with its variables counted from 0. `states` is fixed_states(network).
Network part_of(const Network& network, std::span<const int> variables, std::span<const int> states);

}  // namespace mallownet

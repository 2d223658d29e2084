#pragma once

#include <string_view>
#include <vector>

#include "mallownet/network.hpp"

// What the arcs of a Bayesian network connect.
namespace mallownet {

/// Throws InputError, which starts with `source` and prints the cycle, if a Bayesian network has one.
void require_acyclic(const Network& network, std::string_view source);

/// The variables of each connected component of a Bayesian network, ascending.
std::vector<std::vector<int>> components_of(const Network& network);

/// One such component, with its variables counted from 0. `states` is fixed_states(network).
Network subnetwork(const Network& network, std::span<const int> variables, std::span<const int> states);

/// The observed variables and their ancestors, where parents come before their children. The other tables sum
/// to 1 and drop out.
std::vector<bool> bearing_on_evidence(const Network& network);

/// Whether none of those tables joins two hidden variables, so that P(observations) is a product of plain
/// sums.
bool is_bare_product(const Network& network);

}  // namespace mallownet

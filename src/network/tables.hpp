#pragma once

#include <span>
#include <vector>

#include "mallownet/network.hpp"

// Small facts about a network's variables and tables.
namespace mallownet {

/// The product of the variables' sizes. A double, since a network may be laid out far past any memory.
double cell_count(const Network& network, std::span<const int> scope);

double table_entries(const Network& network);
double largest_table(const Network& network);

constexpr int hidden = -1;

/// The state of each observed or one-valued variable, and `hidden` for the others.
std::vector<int> fixed_states(const Network& network);

/// Computes the factor's entries into `table`, whose memory is reused where it is large enough.
void fill_table(const Network& network, const Factor& factor, std::vector<double>& table);

Factor table_of_ones(std::vector<int> scope);

}  // namespace mallownet

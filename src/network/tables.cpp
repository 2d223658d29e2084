#include "network/tables.hpp"

#include <algorithm>

namespace mallownet {

double cell_count(const Network& network, std::span<const int> scope) {
  double cells = 1;
  for (int variable : scope) cells *= network.variables[variable].size;
  return cells;
}

double table_entries(const Network& network) {
  double entries = 0;
  for (const Factor& factor : network.factors) entries += cell_count(network, factor.scope);
  return entries;
}

double largest_table(const Network& network) {
  double entries = 0;
  for (const Factor& factor : network.factors) entries = std::max(entries, cell_count(network, factor.scope));
  return entries;
}

std::vector<int> fixed_states(const Network& network) {
  std::vector<int> states;
  states.reserve(network.variables.size());
  for (const Variable& variable : network.variables) states.push_back(variable.size == 1 ? 0 : hidden);
  for (const auto& [variable, state] : network.observations) states[variable] = state;
  return states;
}

void fill_table(const Network& network, const Factor& factor, std::vector<double>& table) {
  const auto entries = static_cast<std::size_t>(cell_count(network, factor.scope));
  if (entries > table.capacity()) table = std::vector<double>();  // Never hold the old beside the new.
  table.clear();
  table.resize(entries);
  factor.fill(table);
}

Factor table_of_ones(std::vector<int> scope) {
  return {std::move(scope), [](std::span<double> table) { std::ranges::fill(table, 1.0); }};
}

}  // namespace mallownet

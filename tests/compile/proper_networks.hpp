#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "fixtures/noisy_problems.hpp"
#include "mallownet/network.hpp"

namespace mallownet::brute_force {

inline Problem random_problem(int items, Random& random, int statements) {
  const Model model = random_model(items, random);
  return Problem{model, random_order(items, random, statements)};
}

inline std::vector<double> entries_of(const Network& network, std::size_t factor) {
  std::size_t entries = 1;
  for (const int variable : network.factors[factor].scope) entries *= network.variables[variable].size;
  std::vector<double> table(entries);
  network.factors[factor].fill(table);
  return table;
}

inline bool is_proper(const Network& network) {
  for (std::size_t v = 0; v < network.variables.size(); ++v) {
    const std::vector<int>& scope = network.factors[v].scope;
    if (std::cmp_not_equal(scope.back(), v) || std::ranges::max(scope) != scope.back()) return false;
    const std::vector<double> table = entries_of(network, v);
    if (std::ranges::min(table) < 0) return false;
    for (auto row = table.begin(); row != table.end(); row += network.variables[v].size)
      if (!(std::abs(std::accumulate(row, row + network.variables[v].size, 0.0) - 1) < 1e-13)) return false;
  }
  return std::ranges::all_of(network.observations,
                             [](Observation seen) { return seen.variable > 0 && seen.state == 0; });
}

}  // namespace mallownet::brute_force

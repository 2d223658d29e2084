#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "mallownet/network.hpp"
#include "numeric/random.hpp"

namespace mallownet::test {

inline Factor table(std::vector<int> scope, std::vector<double> entries) {
  return {std::move(scope),
          [entries = std::move(entries)](std::span<double> out) { std::ranges::copy(entries, out.begin()); }};
}

inline std::vector<double> entries_of(const Network& network, const Factor& factor) {
  std::size_t count = 1;
  for (int v : factor.scope) count *= network.variables[v].size;
  std::vector<double> entries(count);
  factor.fill(entries);
  return entries;
}

struct Shape {
  int variables = 7;
  int largest_size = 4;
  int most_parents = 3;
  double zeros = 0;    ///< The share of entries that are 0.
  double decades = 1;  ///< How far apart the others lie.
};

/// Bayesian, with unequal domains, parents in any order, and about one variable in five observed.
inline Network random_network(Random& random, const Shape& shape) {
  Network network;
  for (int v = 0; v < shape.variables; ++v) {
    const int size = 1 + random.below(shape.largest_size);
    network.variables.push_back({std::string("v") += std::to_string(v), size});
    std::vector<int> scope;
    std::size_t rows = 1;
    for (int tries = v == 0 ? 0 : random.below(shape.most_parents + 1); tries > 0; --tries)
      if (const int parent = random.below(v); std::ranges::count(scope, parent) == 0) {
        scope.push_back(parent);
        rows *= network.variables[parent].size;
      }
    scope.push_back(v);
    std::vector<double> entries(rows * size);
    for (auto row = entries.begin(); row != entries.end(); row += size) {
      for (int s = 0; s < size; ++s)
        if (random.uniform() >= shape.zeros) row[s] = std::pow(10, -shape.decades * random.uniform());
      row[random.below(size)] = 1;
      const double sum = std::accumulate(row, row + size, 0.0);
      for (int s = 0; s < size; ++s) row[s] /= sum;
    }
    network.factors.push_back(table(scope, entries));
    if (random.below(5) == 0) network.observations.push_back({v, random.below(size)});
  }
  return network;
}

}  // namespace mallownet::test

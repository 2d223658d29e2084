#include "network/elimination.hpp"

#include <doctest/doctest.h>

#include <map>
#include <set>

#include "network/random_network.hpp"

using namespace mallownet;
using namespace mallownet::test;

namespace {

/// Min-fill from its definition, with every score counted afresh at every step.
double plain_min_fill_cells(const Network& network) {
  std::map<int, std::set<int>> near;
  for (int v = 0; v < std::ssize(network.variables); ++v)
    if (network.variables[v].size > 1) near[v];
  for (const Observation& observation : network.observations) near.erase(observation.variable);
  const auto join = [&](const auto& clique) {
    for (int a : clique)
      for (int b : clique)
        if (a != b && near.contains(a) && near.contains(b)) near[a].insert(b);
  };
  for (const Factor& factor : network.factors) join(factor.scope);

  double total = 0;
  while (!near.empty()) {
    std::set<std::tuple<int, double, int>> scores;
    for (const auto& [v, around] : near) {
      int fill = 0;
      double cells = network.variables[v].size;
      for (int a : around) {
        cells *= network.variables[a].size;
        for (int b : around) fill += a < b && !near[a].contains(b);
      }
      scores.emplace(fill, cells, v);
    }
    const auto [fill, cells, v] = *scores.begin();
    total += cells;
    const std::set<int> around = near.extract(v).mapped();
    for (int u : around) near[u].erase(v);
    join(around);
  }
  return total;
}

}  // namespace

TEST_CASE("incremental min-fill equals its definition, ties included") {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const Network network = random_network(random, {.variables = 1 + round / 3, .most_parents = 4});
    const double cells = plain_min_fill_cells(network);
    REQUIRE(min_fill_cells(network) == cells);
    REQUIRE(min_fill_cells(network, cells) == cells);
    if (cells > 0) REQUIRE(min_fill_cells(network, cells - 1) == HUGE_VAL);
  }
}

TEST_CASE("toulbar2's order takes the highest degree among the vertices of least fill") {
  // A triangle 1, 2, 3, with 0 hanging from 1. Only 1 has any fill at first.
  const Network network{false, {{"a", 2}, {"b", 2}, {"c", 2}, {"d", 2}}, {{{0, 1}, {}}, {{1, 2, 3}, {}}}, {}};
  CHECK(toulbar2_order(network) == std::vector{2, 0, 1, 3});
}

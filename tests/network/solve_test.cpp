#include "mallownet/solve.hpp"

#include <doctest/doctest.h>

#include <map>

#include "mallownet/error.hpp"
#include "network/random_network.hpp"

using namespace mallownet;
using namespace mallownet::test;

namespace {

/// Sums over every assignment. A long double reaches 1e-4900, far enough for these networks.
struct BruteForce {
  explicit BruteForce(const Network& source, std::span<const int> queries = {}) : network(source) {
    for (const Factor& factor : network.factors) tables.push_back(entries_of(network, factor));
    for (const Variable& variable : network.variables) mass.emplace_back(variable.size);
    std::vector<int> states(network.variables.size());
    for (std::size_t carry = 0; carry < states.size();) {
      const long double weight = weight_of(states);
      total += weight;
      best = std::max(best, weight);
      std::vector<int> asked(states.size(), -1);
      for (const int v : queries) asked[v] = states[v];
      query_mass[asked] += weight;
      for (std::size_t v = 0; v < states.size(); ++v) mass[v][states[v]] += weight;
      for (carry = 0; carry < states.size() && ++states[carry] == network.variables[carry].size; ++carry)
        states[carry] = 0;
    }
  }

  long double weight_of(const std::vector<int>& states) const {
    for (const auto& [variable, state] : network.observations)
      if (states[variable] != state) return 0;
    long double weight = 1;
    for (std::size_t f = 0; f < tables.size(); ++f) {
      std::size_t index = 0;
      for (int v : network.factors[f].scope) index = index * network.variables[v].size + states[v];
      weight *= tables[f][index];
    }
    return weight;
  }

  const Network& network;
  std::vector<std::vector<double>> tables;
  std::vector<std::vector<long double>> mass;
  std::map<std::vector<int>, long double> query_mass;  // By the joint state of the queries.
  long double total = 0;
  long double best = 0;
};

auto near(long double value) { return doctest::Approx(static_cast<double>(value)).epsilon(1e-12); }

void require_all_tasks_right(const Network& network) {
  std::vector<int> queries;
  for (int v = static_cast<int>(network.variables.size()) - 1; v >= 0; v -= 2) queries.push_back(v);
  const BruteForce truth(network, queries);
  const Solution marginals = solve(network, Task::marginals);
  const Solution best = solve(network, Task::most_probable);
  if (truth.total == 0) {
    REQUIRE(solve(network).log_probability == -HUGE_VAL);
    REQUIRE(marginals.marginals.empty());
    REQUIRE(best.assignment.empty());
    return;
  }
  REQUIRE(solve(network).log_probability == near(std::log(truth.total)));
  REQUIRE(best.log_probability == near(std::log(truth.best)));
  REQUIRE(best.log_probability == near(std::log(truth.weight_of(best.assignment))));
  const Solution best_queries = solve(network, Task::marginal_map, {}, {}, queries);
  long double most = 0;
  for (const auto& [states, mass] : truth.query_mass) most = std::max(most, mass);
  REQUIRE(best_queries.log_probability == near(std::log(most)));
  REQUIRE(best_queries.log_probability == near(std::log(truth.query_mass.at(best_queries.assignment))));
  for (std::size_t v = 0; v < truth.mass.size(); ++v)
    for (std::size_t s = 0; s < truth.mass[v].size(); ++s)
      REQUIRE(marginals.marginals[v][s] == near(truth.mass[v][s] / truth.total));
}

}  // namespace

TEST_CASE("PR, MAR, MPE and MMAP equal brute force on dense, sparse and extreme networks") {
  Random random(1);
  for (const Shape& shape : {Shape{}, Shape{.zeros = 0.9}, Shape{.zeros = 0.3, .decades = 300},
                             Shape{.variables = 5, .largest_size = 12, .most_parents = 5, .zeros = 0.9},
                             Shape{.variables = 14, .largest_size = 2, .most_parents = 9}})
    for (int round = 0; round < 100; ++round) require_all_tasks_right(random_network(random, shape));
}

TEST_CASE("a large clique of many small tables equals brute force") {
  Random random(6);
  for (const double zeros : {0.0, 0.05, 0.2}) {
    Network network{false, {}, {}, {}};
    for (int a = 0; a < 10; ++a) {
      network.variables.push_back({std::to_string(a), 2 + a % 2});
      for (int b = 0; b < a; ++b) {
        std::vector<double> entries(network.variables[a].size * network.variables[b].size);
        for (double& entry : entries) entry = random.uniform() < zeros ? 0 : 9 * random.uniform();
        network.factors.push_back(table({a, b}, entries));
      }
    }
    require_all_tasks_right(network);
  }
}

TEST_CASE("entries 1e-600 below their table's largest can carry the whole answer") {
  const Network network{
      false,
      {{"a", 2}, {"b", 2}},
      {table({0}, {1, 1e-300}), table({0}, {1, 1e-300}), table({0, 1}, {1, 0, 0, 1}), table({1}, {0, 1})},
      {}};
  CHECK(solve(network).log_probability == near(-600 * std::log(10)));
  require_all_tasks_right(network);
}

TEST_CASE("a Markov network may overflow, and hold constants and variables without a table") {
  require_all_tasks_right({false,
                           {{"a", 2}, {"free", 3}},
                           {table({0}, {1e300, 1e299}), table({0}, {1e300, 2e300}), table({}, {7})},
                           {}});
  CHECK(solve(Network{}).log_probability == 0);
}

TEST_CASE("a junction tree past the memory limit is refused before any table is filled") {
  Network network{.bayesian = false, .variables = {}, .factors = {}, .observations = {}};
  for (int a = 0; a < 12; ++a) {
    network.variables.push_back({std::string("v") += std::to_string(a), 100});
    for (int b = 0; b < a; ++b)
      network.factors.push_back({{a, b}, [](std::span<double>) { FAIL("filled"); }});
  }
  CHECK_THROWS_WITH_AS(solve(network), doctest::Contains("of memory"), LimitError);
}

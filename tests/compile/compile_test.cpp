// Compiled networks have the probabilities that enumeration and the direct sweep give.
#include "mallownet/compile.hpp"

#include <doctest/doctest.h>

#include <set>

#include "compile/proper_networks.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/solve.hpp"
#include "network/elimination.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

// Every assignment of positive probability that agrees with the observations, with that probability.
void list_assignments(const Network& network, const std::vector<std::vector<double>>& tables,
                      std::vector<int>& states, double probability,
                      std::vector<std::pair<std::vector<int>, double>>& found) {
  const int v = static_cast<int>(states.size());
  if (v == std::ssize(network.variables)) return void(found.emplace_back(states, probability));
  const bool observed = std::ranges::count(network.observations, v, &Observation::variable) > 0;
  states.push_back(0);
  for (; states[v] < (observed ? 1 : network.variables[v].size); ++states[v]) {
    std::size_t entry = 0;
    for (const int variable : network.factors[v].scope)
      entry = entry * network.variables[variable].size + states[variable];
    if (tables[v][entry] > 0)
      list_assignments(network, tables, states, probability * tables[v][entry], found);
  }
  states.pop_back();
}

std::vector<std::pair<std::vector<int>, double>> assignments_of(const Network& network) {
  std::vector<std::vector<double>> tables;
  for (std::size_t f = 0; f < network.factors.size(); ++f) tables.push_back(entries_of(network, f));
  std::vector<int> states;
  std::vector<std::pair<std::vector<int>, double>> assignments;
  list_assignments(network, tables, states, 1, assignments);
  return assignments;
}

TEST_CASE("Example 1 is 88/315 under every encoding") {
  const Problem problem =
      Problem{Model::mallows(5, std::log(2.0)), PartialOrder(5, {{{0}, {3}}, {{2}, {1}}})};
  for (const Encoding encoding : all_encodings)
    CHECK(std::exp(solve(compile(problem, {encoding}).network).log_probability) ==
          doctest::Approx(88.0 / 315).epsilon(1e-14));
}

TEST_CASE("every encoding is a proper network whose observations have the enumerated probability" *
          doctest::test_suite("long")) {
  Random random(21);
  for (int trial = 0; trial < 2500; ++trial) {
    CAPTURE(trial);
    const Problem problem = random_problem(trial % 10 == 0 ? 8 : 1 + random.below(7), random, 6);
    const double expected = enumerated_log_probability(problem.model, problem.evidence);
    for (const Encoding encoding : all_encodings) {
      CAPTURE(encoding);
      const Network network = compile(problem, {encoding}).network;
      REQUIRE(is_proper(network));
      REQUIRE(std::abs(solve(network).log_probability - expected) < 1e-12);
    }
  }
}

TEST_CASE("beyond enumeration, insertion networks agree with the direct sweep, whatever the size limit") {
  Random random(22);
  int solved = 0;
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    const Problem problem = random_problem(10 + random.below(14), random, 4);
    const Network network =
        compile(problem, {.encoding = Encoding::insertion, .max_entries = trial % 3 == 0 ? 0 : 1e9}).network;
    if (min_fill_cells(network, 2e6) > 2e6) continue;
    ++solved;
    REQUIRE(is_proper(network));
    REQUIRE(solve(network).log_probability ==
            doctest::Approx(log_probability(problem.model, problem.evidence)).epsilon(1e-11));
  }
  CHECK(solved > 200);
}

TEST_CASE("query variables have the enumerated marginals") {
  Random random(23);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(5);
    const Problem problem = random_problem(items, random, 3);
    const Posterior expected = posterior(problem.model, problem.evidence);
    const Ranking picks = shuffled(items, random);
    CompileOptions options{all_encodings[trial % all_encodings.size()]};
    if (trial % 3 != 0) options.ranks = {picks.back()};
    if (trial % 3 != 1) options.pairs = {{picks[0], picks[1]}};
    if (trial % 7 == 0) options.pairs.emplace_back(picks.back(), picks[0]);
    const Compiled compiled = compile(problem, options);
    const auto solution = solve(compiled.network, Task::marginals);
    REQUIRE(std::abs(solution.log_probability - expected.log_probability) < 1e-11);
    REQUIRE(compiled.queries.size() == options.ranks.size() + options.pairs.size());
    for (const Query& query : compiled.queries) {
      const auto& found = solution.marginals[query.variable];
      if (query.rival >= 0) REQUIRE(std::abs(found[0] - expected.pairwise[query.item][query.rival]) < 1e-11);
      for (int rank = 0; rank < items && query.rival < 0; ++rank)
        REQUIRE(std::abs(found[rank] - expected.rank[query.item][rank]) < 1e-11);
    }
  }
}

TEST_CASE("the assignments of a full network are the rankings, one to one, each with its probability") {
  Random random(24);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const int items = 1 + random.below(5);
    const Problem problem = random_problem(items, random, 3);
    const Compiled compiled =
        compile(problem, {.encoding = all_encodings[trial % all_encodings.size()], .full = true});
    std::set<Ranking> allowed;
    double total = 0;
    Ranking ranking = identity(items);
    do {
      total += std::exp(-penalty(problem.model, ranking));
      if (obeys(ranking, problem.evidence)) allowed.insert(ranking);
    } while (std::ranges::next_permutation(ranking).found);
    for (const auto& [assignment, probability] : assignments_of(compiled.network)) {
      const Ranking decoded = replay(compiled.placements, assignment);
      REQUIRE(allowed.erase(decoded) == 1);
      REQUIRE(probability * total * std::exp(penalty(problem.model, decoded)) ==
              doctest::Approx(1).epsilon(1e-11));
    }
    REQUIRE(allowed.empty());
  }
}

TEST_CASE("noisy and mixed networks are proper, and have the enumerated probability and marginals") {
  Random random(26);
  for (int trial = 0; trial < 2400; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(5);
    const Problem problem = noisy_or_mixed(trial, items, random, 5);
    const Joint joint(problem);
    const Ranking picks = shuffled(items, random);
    CompileOptions options{all_encodings[trial % all_encodings.size()]};
    if (trial % 5 == 0) options.ranks = {picks.back()};
    if (trial % 7 < 2) options.pairs = {{picks[0], picks[1]}, {picks.back(), picks[0]}};
    if (trial % 11 == 0 && options.encoding == Encoding::automatic) options.max_entries = 0;
    const Compiled compiled = compile(problem, options);
    REQUIRE(is_proper(compiled.network));
    const auto solution = solve(compiled.network, Task::marginals);
    REQUIRE(solution.log_probability == doctest::Approx(std::log(joint.total)).epsilon(1e-11));
    REQUIRE(compiled.queries.size() ==
            options.ranks.size() + options.pairs.size() + (joint.clusters.size() > 1));
    for (const Query& query : compiled.queries) {
      const std::span<const double> expected = query.is_membership() ? std::span(joint.clusters)
                                               : query.rival < 0
                                                   ? joint.rank[query.item]
                                                   : joint.pairwise[query.item].subspan(query.rival, 1);
      for (std::size_t state = 0; state < expected.size(); ++state)
        REQUIRE(std::abs(solution.marginals[query.variable][state] - expected[state]) < 1e-10);
    }
  }
}

TEST_CASE("beyond enumeration, noisy and mixed insertion networks agree with the direct sweep") {
  Random random(27);
  int solved = 0;
  for (int trial = 0; trial < 240; ++trial) {
    CAPTURE(trial);
    const Problem problem = noisy_or_mixed(trial, 9 + random.below(10), random, 4);
    const Network network =
        compile(problem, {.encoding = Encoding::insertion, .max_entries = trial % 4 == 0 ? 0 : 1e9}).network;
    if (min_fill_cells(network, 2e6) > 2e6) continue;
    ++solved;
    REQUIRE(is_proper(network));
    REQUIRE(solve(network).log_probability ==
            doctest::Approx(log_probability(problem.model, problem.evidence)).epsilon(1e-11));
  }
  CHECK(solved > 150);
}

TEST_CASE("the assignments of a full noisy or mixed network are the pairs of a cluster and a ranking") {
  Random random(28);
  for (int trial = 0; trial < 360; ++trial) {
    CAPTURE(trial);
    const Problem problem = noisy_or_mixed(trial, 1 + random.below(5), random, 3);
    const Compiled compiled =
        compile(problem, {.encoding = all_encodings[trial % all_encodings.size()], .full = true});
    Joint joint(problem);
    for (const auto& [assignment, probability] : assignments_of(compiled.network)) {
      const auto outcome = joint.probabilities.extract(
          {joint.clusters.size() > 1 ? assignment[0] : 0, replay(compiled.placements, assignment)});
      REQUIRE(!outcome.empty());
      REQUIRE(probability / outcome.mapped() == doctest::Approx(1).epsilon(1e-11));
    }
    REQUIRE(joint.probabilities.empty());
  }
}

}  // namespace
}  // namespace mallownet

// Open and sealed networks, with some of their observations left out.
#include <doctest/doctest.h>

#include "compile/proper_networks.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/solve.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

// Plain, noisy, mixed, or noisy and mixed.
Problem any_problem(int trial, int items, Random& random) {
  return trial % 4 == 3 ? random_problem(items, random, 4) : noisy_or_mixed(trial % 4, items, random, 4);
}

CompileOptions with_each_query(int items, Random& random) {
  const Ranking picks = shuffled(items, random);
  CompileOptions options;
  if (random.below(2) == 0) options.ranks = {picks.back()};
  if (random.below(2) == 0) options.tops = {{picks[0], 1 + random.below(items)}};
  options.pairs = {{picks[0], picks[1]}};
  return options;
}

// Whether the query's first states are `share` times the enumerated posterior.
bool matches(const std::vector<double>& found, const Query& query, const Joint& joint, double share = 1) {
  std::vector<double> expected = joint.clusters;
  if (!query.is_membership()) expected.assign(joint.rank[query.item].begin(), joint.rank[query.item].end());
  if (query.rival >= 0) expected = {joint.pairwise[query.item][query.rival]};
  if (query.top > 0) expected = {std::accumulate(expected.begin(), expected.begin() + query.top, 0.0)};
  return std::equal(expected.begin(), expected.end(), found.begin(),
                    [&](double a, double b) { return std::abs(share * a - b) <= 1e-10 * share; });
}

TEST_CASE("an open network is right with any of its comparisons left out or reversed") {
  Random random(29);
  for (int trial = 0; trial < 420; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(4);
    const Problem problem = any_problem(trial, items, random);
    CompileOptions options = with_each_query(items, random);
    options.kind = NetworkKind::open;
    options.full = trial % 7 == 0;
    if (trial % 5 == 0) options.encoding = Encoding::paper;
    Compiled compiled = compile(problem, options);
    Network& network = compiled.network;
    REQUIRE(is_proper(network));
    REQUIRE(solve(network).log_probability == doctest::Approx(std::log(Joint(problem).total)).epsilon(1e-11));
    REQUIRE(std::ranges::equal(network.observations, compiled.comparisons, {}, &Observation::variable,
                               &Query::variable));

    network.observations.clear();
    std::vector<Chain> certain;
    std::vector<Report> reports;
    for (auto [variable, winner, loser, top] : compiled.comparisons) {
      const int state = random.below(3);
      if (state == 2) continue;
      if (state == 1) std::swap(winner, loser);
      network.observations.push_back({variable, state});
      if (network.variables[variable].name.starts_with("report_")) {
        reports.push_back({winner, loser});
      } else {
        certain.push_back({{winner}, {loser}});
      }
    }
    const auto solution = solve(network, Task::marginals);
    try {
      const Joint joint({problem.model, PartialOrder(items, certain, reports)});
      REQUIRE(solution.log_probability == doctest::Approx(std::log(joint.total)).epsilon(1e-11));
      for (const Query& query : compiled.queries)
        REQUIRE(matches(solution.marginals[query.variable], query, joint));
    } catch (const CycleError&) {
      REQUIRE(solution.log_probability == -HUGE_VAL);
    }
  }
}

TEST_CASE("a sealed network's queries hold their posterior times a constant, whatever is observed") {
  Random random(30);
  int broken = 0;
  for (int trial = 0; trial < 1200; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(5);
    const Problem problem = any_problem(trial, items, random);
    CompileOptions options = with_each_query(items, random);
    options.kind = NetworkKind::sealed;
    options.encoding = all_encodings[random.below(int_size(all_encodings))];
    Compiled compiled = compile(problem, options);
    REQUIRE(is_proper(compiled.network));
    std::erase_if(compiled.network.observations, [&](Observation) { return random.below(2) == 0; });
    const auto solution = solve(compiled.network, Task::marginals);
    const Joint joint(problem);
    for (const Query& query : compiled.queries) {
      const std::vector<double>& found = solution.marginals[query.variable];
      REQUIRE(compiled.network.variables[query.variable].states.back() == "evidence_fails");
      REQUIRE(matches(found, query, joint, std::accumulate(found.begin(), found.end() - 1, 0.0)));
      broken += found.back() > 0;
    }
  }
  CHECK(broken > 1000);
}

TEST_CASE("an open network past its cost is refused, and a selection network is never open") {
  const CompileOptions cheap{.kind = NetworkKind::open, .max_open_cost = 1e7};
  CHECK_NOTHROW(compile(generate_problem("pairs", 20, 3, 1), cheap));
  CHECK_THROWS_AS(compile(generate_problem("pairs", 60, 30, 1), cheap), LimitError);
  CHECK_THROWS_AS(compile(generate_problem("ratings", 1000, 5, 1), cheap), LimitError);
  CHECK_THROWS_AS(compile(generate_problem("topk", 10'000, 3, 1), cheap), LimitError);
  CHECK_THROWS_AS(compile(generate_problem("pairs", 5, 2, 1),
                          {.encoding = Encoding::selection, .kind = NetworkKind::open}),
                  InputError);
}

}  // namespace
}  // namespace mallownet

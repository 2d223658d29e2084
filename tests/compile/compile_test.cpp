#include "mallownet/compile.hpp"

#include <doctest/doctest.h>

#include <set>

#include "exporters/exporter.hpp"
#include "fixtures/noisy_problems.hpp"
#include "mallownet/error.hpp"
#include "mallownet/export.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/solve.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

Problem random_problem(int items, Random& random, int statements) {
  const Model model = random_model(items, random);
  return Problem{model, random_order(items, random, statements)};
}

std::vector<double> entries_of(const Network& network, std::size_t factor) {
  std::size_t entries = 1;
  for (const int variable : network.factors[factor].scope) entries *= network.variables[variable].size;
  std::vector<double> table(entries);
  network.factors[factor].fill(table);
  return table;
}

bool is_proper(const Network& network) {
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

int treewidth_of(const Problem& problem) {
  return search_orders(compile(problem).network, {}).narrowest.width;
}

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

// Cost is what the compiler is for. A change that lowers one of these may lower its bound too.
TEST_CASE("networks cost no more than they did") {
  struct Pin {
    const char* family;
    int items;
    int size;
    CompileOptions options;
    double cost;
  };
  for (const auto& [family, items, size, options, cost] :
       std::vector<Pin>{{"pairs", 40, 4, {}, 1.25e6},
                        {"pairs", 40, 4, {.pairs = {{3, 30}}}, 6.5e7},
                        {"pairs", 40, 4, {.kind = NetworkKind::open}, 1.6e6},
                        {"pairs", 20, 9, {}, 4.4e7},
                        {"subranking", 100, 6, {}, 3.9e6},
                        {"linear", 100, 30, {}, 58000},
                        {"click", 60, 8, {}, 6800},
                        {"topk", 200, 10, {}, 37000}}) {
    const Network network = compile(generate_problem(family, items, size, 7), options).network;
    CHECK(table_entries(network) + min_fill_cells(network) <= cost);
  }
}

TEST_CASE("linear orders have treewidth 1, and partial rankings 0") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const int items = 8 + 3 * seed;
    CHECK(treewidth_of(generate_problem("linear", items, 2 + seed % 7, seed)) <= 1);
    CHECK(treewidth_of(generate_problem("topk", items, 1 + seed % 7, seed)) == 0);
    CHECK(treewidth_of(generate_problem("ratings", items, 2 + seed % 5, seed)) == 0);
  }
}

TEST_CASE("insertion networks stay polynomial far beyond exact reach") {
  const Network network = compile(generate_problem("pairs", 100, 40, 1)).network;
  for (const Factor& factor : network.factors) {
    double entries = 1;
    for (const int variable : factor.scope) entries *= network.variables[variable].size;
    REQUIRE(entries <= 2 * 100 * 100);
  }
  CHECK_THROWS_AS(compile(generate_problem("pairs", 100, 40, 1), {Encoding::selection}), LimitError);
}

TEST_CASE("evidence too wide for insertion still gets its selection network") {
  constexpr int items = 4000;
  Random random(25);
  const Ranking hidden = shuffled(items, random);
  std::vector<Chain> pairs;  // A ranking in which only neighbours are in doubt.
  for (int rank = 0; rank + 2 < items; ++rank)
    pairs.push_back({{hidden[rank]}, {hidden[rank + 2], hidden[std::min(rank + 3, items - 1)]}});
  const Problem problem = Problem{Model::mallows(items, 0.001), PartialOrder(items, pairs)};
  CHECK_THROWS_AS(compile(problem, {Encoding::insertion}), LimitError);
  CHECK(compile(problem).pieces.back().encoding == Encoding::selection);
}

TEST_CASE("progress can cancel a layout while it is under way") {
  for (const Encoding encoding : {Encoding::automatic, Encoding::paper}) {
    int calls = 0;
    const Resources cancelling{.progress = [&](double share) {
      if (share < 1 && ++calls == 20) throw std::range_error("stop");
    }};
    CHECK_THROWS_AS(compile(generate_problem("pairs", 100, 40, 1), {encoding}, cancelling), std::range_error);
  }
}

TEST_CASE("a layout is refused past its memory") {
  const Problem top{Model::mallows(1000, 0.1), PartialOrder(1000, {{{999}, items_between(0, 998)}})};
  CHECK_NOTHROW(compile(top, {}, {.memory_bytes = 8e6}));
  CHECK_THROWS_AS(compile(top, {}, {.memory_bytes = 1e6}), LimitError);
}

TEST_CASE("underflow is refused only where it would change the answer" * doctest::test_suite("long")) {
  const auto check = [](double theta, const Chain& chain) {
    const Problem problem = Problem{Model::mallows(300, theta), PartialOrder(300, {chain})};
    require_no_harmful_underflow(problem, compile(problem));
  };
  CHECK_NOTHROW(check(5, {{0}, {150}, {299}}));
  CHECK_THROWS_AS(check(5, {{299}, {150}, {0}}), LimitError);
  // Beyond exact reach, and nearly certain.
  std::vector<Chain> crossing(8);
  for (Item item = 0; item < 8; ++item) crossing[item] = {{5 * item}, {40 + 5 * item}};
  const Problem likely = Problem{Model::mallows(80, 30), PartialOrder(80, crossing)};
  CHECK_NOTHROW(require_no_harmful_underflow(likely, compile(likely)));
  // Far below 1e-308 in all, but no entry is.
  const Problem ratings = generate_problem("ratings", 600, 5, 1);
  REQUIRE(log_probability(ratings.model, ratings.evidence) < -800);
  CHECK_NOTHROW(require_no_harmful_underflow(ratings, compile(ratings)));
}

}  // namespace
}  // namespace mallownet

#include <doctest/doctest.h>

#include "fixtures/random_problems.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/problem_file.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;
using doctest::Approx;

TEST_CASE("a prepared query gives the enumerated answers under other thetas, zero and steep ones too") {
  Random random(31);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(6);
    const Model planned = trial % 2 == 0 ? random_model(items, random) : random_model(items, random).tied();
    const PartialOrder order = random_order(items, random, 4);
    const auto probability = prepare_probability(planned, order);
    const auto tables = prepare_marginals(planned, order);
    const auto best = prepare_mode(planned, order);
    const auto draws = prepare_sample(planned, order, 5, trial);
    for (int change = 0; change < 2; ++change) {
      std::vector<double> thetas = planned.thetas();
      for (double& theta : thetas)
        theta = std::array{0.0, 0.3, 0.3, 2 * random.uniform(), 400.0}[random.below(5)];
      const Model model = planned.with_thetas(thetas);
      const Posterior expected = posterior(model, order);
      REQUIRE(probability.run_with(thetas) ==
              Approx(enumerated_log_probability(model, order)).epsilon(1e-11));
      REQUIRE(penalty(model, best.run_with(thetas).ranking) == Approx(expected.least_penalty).epsilon(1e-10));
      for (const Ranking& ranking : draws.run_with(thetas)) REQUIRE(obeys(ranking, order));
      const Marginals found = tables.run_with(thetas);
      for (Item a = 0; a < items; ++a)
        for (Item b = 0; b < items; ++b) {
          REQUIRE(std::abs(found.rank[a][b] - expected.rank[a][b]) < 1e-10);
          REQUIRE(std::abs(found.pairwise[a][b] - expected.pairwise[a][b]) < 1e-10);
        }
    }
  }
}

// The fourth comparison is the only one that can fail, and its items are 3 apart.
TEST_CASE("comparisons that cannot fail cost nothing, as certain statements or as reports") {
  const Model model = Model::mallows(3000, std::log(2));
  const PartialOrder order(
      3000, {{{300}, {1800}}, {{600}, {2100, 2101}}, {{900}, {2700}}, {{1503}, {1500}, {2900}}});
  const Model near = Model::mallows(4, std::log(2));
  const double upset = enumerated_log_probability(near, PartialOrder(4, {{{3}, {0}}}));
  const Resources little{.memory_bytes = 1e7, .seconds = 0.1};
  CHECK(log_probability(model, order, little) == Approx(upset).epsilon(1e-13));
  for (const Ranking& ranking : sample(model, order, 3, 1, little)) CHECK(obeys(ranking, order));
  CHECK(marginals(model, order, {{1500, 1501}, false}, little).pairwise[0][1] ==
        Approx(posterior(near, PartialOrder(4, {{{3}, {0}}})).pairwise[0][1]));

  const PartialOrder reports(3000, {}, {{300, 1800, 2}, {600, 2100}, {900, 2700}, {1503, 1500}});
  CHECK(log_probability(model.with_noise(0.1), reports, little) ==
        Approx(4 * std::log(0.9) + std::log(0.1 + 0.8 * std::exp(upset))));
}

TEST_CASE("a dropped comparison comes back when it can fail") {
  const Model steep = Model::mallows(240, 3);
  const PartialOrder order(240, {{{0}, {160}}, {{30}, {200}}, {{60}, {239}}});
  const auto query = prepare_probability(steep, order);
  CHECK(query.cost().seconds < 1e-3);
  CHECK(query.run() == 0);
  CHECK(query.run_with(std::vector{0.0}) == Approx(std::log(0.125)));

  // The upset drags item 150 up past the items that it is said to lose to.
  const PartialOrder dragged(240, {{{60}, {150}, {5}}});
  CHECK(log_probability(steep, dragged) == Approx(gradient(steep, dragged).log_probability).epsilon(1e-12));
}

TEST_CASE("the marginals of a compared item cost about one pass over the pairs of items") {
  const Model model = Model::mallows(2000, 0.0025);
  for (const PartialOrder& order :
       {PartialOrder(2000, {{{1300}, {700}}}), PartialOrder(2000, {{{700}, {1999}}})})
    CHECK(marginals_cost(model, order, {{700}}).seconds < 0.1);
}

TEST_CASE("draws into an array are those of `sample`, whatever the method") {
  const std::string mixture =
      "[[cluster]]\nweight = 0.4\nitems = 6\nphi = 0.5\n[[cluster]]\nweight = 0.6\nitems = 6\nphi = 0.9";
  const std::string tree = "tree = '((1,(2,3)0)0.4,((4,5)0.4,6)2)0.1'";
  for (const std::string& model : {std::string("items = 6\nphi = 0.7"), tree, mixture})
    for (const char* said : {"", "5 > 2 > *", "1 > *, 4 > {2, 3, 5, 6}", "6 > 1, 4 > 2"}) {
      const Problem problem = parse_problem(std::string("evidence = '") + said + "'\n" + model);
      std::vector<Item> expected;
      for (const Ranking& draw : sample(problem.model, problem.evidence, 50, 3))
        expected.insert(expected.end(), draw.begin(), draw.end());
      std::vector<Item> cells(expected.size());
      sample_into(cells, problem.model, problem.evidence, 3);
      CHECK(cells == expected);
      CHECK_THROWS_AS(sample_into(std::span(cells).first(7), problem.model, problem.evidence, 3),
                      std::invalid_argument);
    }
}

TEST_CASE("a plan of the insertion sweep survives a change of theta, and outlives its arguments") {
  const auto draw = [] { return generate_problem("pairs", 60, 3, 5); };
  const auto query = prepare_probability(draw().model, draw().evidence);
  for (const double theta : {0.0, 0.05, 30.0})
    CHECK(query.run_with(std::array{theta}) ==
          Approx(log_probability(Model::mallows(60, theta), draw().evidence)).epsilon(1e-11));
  CHECK_THROWS_AS(query.run_with(std::array{0.1, 0.2}), std::invalid_argument);
  CHECK_THROWS_AS(query.run_with(std::array{-0.1}), std::invalid_argument);
}

TEST_CASE("a plan's cost depends on ties, and not on which thetas happen to be equal") {
  const PartialOrder nested = generate_problem("nested", 40, 3, 1).evidence;
  std::vector<double> thetas(39, 0.2);
  const Model equal = Model::generalized_mallows(thetas);
  for (std::size_t k = 0; k < thetas.size(); ++k) thetas[k] += 1e-7 * static_cast<double>(k);
  const double seconds = prepare_probability(equal, nested).cost().seconds;
  CHECK(prepare_probability(equal.with_thetas(thetas), nested).cost().seconds == seconds);
  CHECK(equal.tied().thetas() == std::vector{0.2});
  CHECK(prepare_probability(equal.tied(), nested).cost().seconds < seconds);
}

TEST_CASE("a refusal carries the limit that was passed, and a plan that stopped short never runs") {
  const Problem problem = generate_problem("pairs", 60, 5, 1);
  const auto refusal = [&](const Resources& to_plan, const Resources& to_run) {
    try {
      prepare_probability(problem.model, problem.evidence, to_plan).run(to_run);
    } catch (const LimitError& error) {
      return error;
    }
    return LimitError("");
  };
  const LimitError memory = refusal({}, {.memory_bytes = 100});
  CHECK(memory.remedy == Setting::memory);
  CHECK(memory.allowed == 100);
  CHECK(memory.needed == prepare_probability(problem.model, problem.evidence).cost().memory_bytes);
  CHECK(refusal({}, {.seconds = 1e-9}).remedy == Setting::seconds);
  CHECK(refusal({.seconds = 1e-9}, {}).remedy == Setting::seconds);
}

TEST_CASE("a budget's shares add up to one rising progress, within the tighter limits") {
  std::vector<double> seen;
  const Budget budget({.memory_bytes = 50, .progress = [&](double done) { seen.push_back(done); }}, 4);
  const Resources small = budget.share(1, {.seconds = 2, .memory_bytes = 99});
  CHECK(small.seconds == 2);
  CHECK(small.memory_bytes == 50);
  for (const double done : {0.5, 0.25, 1.0}) small.progress(done);
  Budget(budget.share(3), 10).advance(10);
  CHECK(seen == std::vector{0.125, 0.125, 0.25, 1.0});
}

TEST_CASE("the clock stops work inside a share") {
  const Problem problem = generate_problem("subranking", 100, 6, 1);
  const Budget spent = Budget::by_the_clock({}, 0);
  CHECK_THROWS_AS(log_probability(problem.model, problem.evidence, spent.share(0)), OutOfTime);
}

}  // namespace

}  // namespace mallownet

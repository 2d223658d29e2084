// Each sweep by itself, on whole problems. The public calls would take the selection sweep for most of these.
#include <doctest/doctest.h>

#include "mallownet/error.hpp"
#include "sweep/run_job.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

TEST_CASE("the worked example in insertion.hpp is 5/21") {
  const Model model = Model::mallows(3, std::log(2.0));
  const Relations relations(PartialOrder(3, {{{2}, {0}}}));
  CHECK(std::exp(run(model, insertion_probability({model, relations, unlimited}))) ==
        doctest::Approx(5.0 / 21).epsilon(1e-14));
}

TEST_CASE("both sweeps give the probability that enumeration does") {
  Random random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(trial % 20 == 0 ? 7 : 6);
    const Model model = steeper(random_model(items, random), trial % 5 == 0 ? 500 : 1);
    const PartialOrder order = random_order(items, random, 6);
    const Relations relations(order);
    const double expected = enumerated_log_probability(model, order);
    const double tolerance = 1e-12 * std::max(1.0, -expected);
    REQUIRE(std::abs(run(model, insertion_probability({model, relations, unlimited})) - expected) <
            tolerance);
    REQUIRE(std::abs(run(model, selection_probability({model, relations, unlimited})) - expected) <
            tolerance);
  }
}

TEST_CASE("both sweeps give the marginals and the mode that enumeration does") {
  Random random(2);

  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(6);
    const Model model = steeper(random_model(items, random), trial % 5 == 0 ? 500 : 1);
    const PartialOrder order = random_order(items, random, 5);
    const Relations relations(order);
    const Posterior expected = posterior(model, order);
    const MarginalQuery all{identity(items)};
    for (const auto sweep : {selection_marginals, insertion_marginals}) {
      const Marginals found = run(model, sweep({model, relations, unlimited}, all));
      REQUIRE(largest_difference(found.rank, expected.rank) < 1e-10);
      REQUIRE(largest_difference(found.pairwise, expected.pairwise) < 1e-10);
    }

    for (const auto draws : {selection_draws, insertion_draws}) {
      const Ranking best = run(model, draws({model, relations, unlimited}, {.likeliest = true}))[0];
      REQUIRE(obeys(best, order));
      REQUIRE(penalty(model, best) == doctest::Approx(expected.least_penalty).epsilon(1e-10));
    }
  }
}

TEST_CASE("both sweeps draw from the posterior") {
  Random random(3);
  constexpr std::size_t count = 3000;
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const int items = 4 + random.below(4);
    const Model model = steeper(random_model(items, random), trial % 6 == 0 ? 500 : 1);
    const PartialOrder order = random_order(items, random, 4);
    const Posterior expected = posterior(model, order);
    for (const auto draws : {selection_draws, insertion_draws}) {
      Matrix seen(items, items);
      for (const Ranking& ranking :
           run(model, draws({model, Relations(order), unlimited}, {count, random.bits()}))) {
        REQUIRE(obeys(ranking, order));
        for (int rank = 0; rank < items; ++rank) seen[ranking[rank]][rank] += 1.0 / count;
      }
      REQUIRE(largest_difference(seen, expected.rank) < 5 * std::sqrt(0.25 / count));
    }
  }
}

TEST_CASE("the sweeps agree beyond enumeration") {
  Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const int items = 12 + random.below(6);
    const Model model = random_model(items, random);
    const Relations relations(random_order(items, random, 5));
    CHECK(run(model, insertion_probability({model, relations, unlimited})) ==
          doctest::Approx(run(model, selection_probability({model, relations, unlimited}))).epsilon(1e-11));
  }
}

TEST_CASE("under trees that merge, the sweeps agree on the marginals of all items or some") {
  Random random(5);
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    const int items = 8 + random.below(5);
    const auto theta = [&] { return std::vector{0.0, 0.3, 0.3, random.uniform()}[random.below(4)]; };
    const Model model = steeper(random_tree(items, random, theta), trial % 5 == 0 ? 500 : 1);
    const Relations relations(random_order(items, random, 3));
    MarginalQuery query{{}, trial % 3 != 1, trial % 3 != 2};
    for (Item item = 0; item < items; ++item)
      if (trial % 2 == 0 || item == trial % items || random.below(3) == 0) query.items.push_back(item);
    const Marginals found = run(model, insertion_marginals({model, relations, unlimited}, query));
    const Marginals expected = run(model, selection_marginals({model, relations, unlimited}, query));
    REQUIRE(largest_difference(found.rank, expected.rank) < 1e-10);
    REQUIRE(largest_difference(found.pairwise, expected.pairwise) < 1e-10);
  }
}

TEST_CASE("the sweeps agree past 64 items, and on blocks large enough for threads") {
  const Model model = Model::mallows(75, 0.05);
  const Relations relations(PartialOrder(75, {{{40}, {3}, {74}, {20}, {60}, {0}, {50}}}));
  const Relations sparse(PartialOrder(75, {{{74}, {30}, {0}}, {{31}, {1}}}));
  CHECK(run(model, insertion_probability({model, sparse, unlimited})) ==
        doctest::Approx(run(model, selection_probability({model, sparse, unlimited}))).epsilon(1e-11));
  // Under the uniform distribution, a chain of 7 has probability 1 / 7!.
  CHECK(run(Model::mallows(75, 0), insertion_probability({Model::mallows(75, 0), relations, unlimited})) ==
        doctest::Approx(-std::log(5040.0)).epsilon(1e-12));
  const Relations crossing(
      PartialOrder(75, {{{0}, {38}}, {{1}, {39}}, {{2}, {40}}, {{36}, {73}}, {{37}, {74}}}));
  CHECK(run(Model::mallows(75, 0), insertion_probability({Model::mallows(75, 0), crossing, unlimited})) ==
        doctest::Approx(-std::log(32.0)).epsilon(1e-12));
}

TEST_CASE("draws are the same when memory forces checkpoints") {
  const Model model = Model::mallows(60, 0.1);
  const Relations relations(PartialOrder(60, {{{30}, {0}}, {{31}, {1}}, {{59}, {29}}, {{58}, {28}}}));
  const auto job = insertion_draws({model, relations, unlimited}, {50, 7});
  for (const double times : {1, 2, 4})
    CHECK(run(model, job, times * job.cost.memory_bytes) == run(model, job));
  CHECK_THROWS_AS(run(model, job, job.cost.memory_bytes / 1000), LimitError);
}

}  // namespace
}  // namespace mallownet

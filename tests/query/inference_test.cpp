#include "mallownet/inference.hpp"

#include <doctest/doctest.h>

#include <numbers>

#include "fixtures/random_problems.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

PartialOrder pair(int items, Item winner, Item loser) { return PartialOrder(items, {{{winner}, {loser}}}); }

TEST_CASE("Example 1 of Kenig and Kimelfeld") {
  const PartialOrder evidence(5, {{{0}, {3}}, {{2}, {1}}});
  CHECK(std::exp(log_probability(Model::mallows(5, std::log(2.0)), evidence)) ==
        doctest::Approx(88.0 / 315).epsilon(1e-14));
}

TEST_CASE("under unequal q, an item outside the evidence matters") {
  const Model model = Model::generalized_mallows(std::vector{-std::log(0.2), -std::log(0.9)});
  CHECK(std::exp(log_probability(model, pair(3, 0, 1))) == doctest::Approx(0.8829).epsilon(5e-5));
}

TEST_CASE("every query equals enumeration, for all items or some") {
  Random random(11);
  for (int trial = 0; trial < 1200; ++trial) {
    CAPTURE(trial);
    const int items = 1 + random.below(7);
    const Model model = random_model(items, random);
    const PartialOrder order = random_order(items, random, 4);
    const Posterior expected = posterior(model, order);
    REQUIRE(std::abs(log_probability(model, order) - expected.log_probability) < 1e-11);

    const Mode best = mode(model, order);
    REQUIRE(obeys(best.ranking, order));
    REQUIRE(std::abs(penalty(model, best.ranking) - expected.least_penalty) < 1e-10);

    MarginalQuery query{{}, trial % 3 != 1, trial % 3 != 2};
    for (int i = trial % 2 * items; i > 0; i -= 2) query.items.push_back(random.below(items));
    const Marginals found = marginals(model, order, query);
    REQUIRE(found.rank.rows() == (query.rank ? std::ssize(found.items) : 0));
    REQUIRE(found.pairwise.rows() == (query.pairwise ? std::ssize(found.items) : 0));
    for (int i = 0; i < found.rank.rows(); ++i)
      for (int rank = 0; rank < items; ++rank)
        REQUIRE(std::abs(found.rank[i][rank] - expected.rank[found.items[i]][rank]) < 1e-11);
    for (int i = 0; i < found.pairwise.rows(); ++i)
      for (int j = 0; j < found.pairwise.rows(); ++j)
        REQUIRE(std::abs(found.pairwise[i][j] - expected.pairwise[found.items[i]][found.items[j]]) < 1e-11);
  }
}

TEST_CASE("draws follow the posterior, however the problem splits") {
  Random random(12);
  constexpr std::size_t count = 3000;
  for (int trial = 0; trial < 80; ++trial) {
    CAPTURE(trial);
    const Model model = random_model(7, random);
    const PartialOrder order = random_order(7, random, 3);
    Matrix error = posterior(model, order).rank;
    for (const Ranking& ranking : sample(model, order, count, trial)) {
      REQUIRE(obeys(ranking, order));
      for (int rank = 0; rank < 7; ++rank) error[ranking[rank]][rank] -= 1.0 / count;
    }
    for (const double cell : error.cells()) REQUIRE(std::abs(cell) < 5 * std::sqrt(0.25 / count));
  }
}

TEST_CASE("beyond enumeration, both orders of a pair add up, and reversal changes nothing") {
  Random random(13);
  for (const std::string& family : evidence_families())
    for (int trial = 0; trial < 3; ++trial) {
      CAPTURE(family);
      const int items = 24;
      const Problem problem = generate_problem(family, items, family == "survey" ? 45 : 3, trial);
      const Model& model = problem.model;
      const PartialOrder& evidence = problem.evidence;
      const double whole = log_probability(model, evidence);

      const Item a = random.below(items / 2);
      const Item b = a + 1 + random.below(items / 2);
      const Marginals two = marginals(model, evidence, {{a, b}});
      double shares = 0;
      for (const int winner : {0, 1}) {
        const double share =
            std::exp(log_conditional(model, pair(items, two.items[winner], two.items[1 - winner]), evidence));
        CHECK(share == doctest::Approx(two.pairwise[winner][1 - winner]).epsilon(1e-10));
        shares += share;
      }
      CHECK(shares == doctest::Approx(1).epsilon(1e-11));

      std::vector<Item> mirror = identity(items);
      std::ranges::reverse(mirror);
      std::vector<Chain> chains = evidence.relabelled(mirror, items).chains();
      for (Chain& chain : chains) std::ranges::reverse(chain);
      std::vector<Report> reports = evidence.relabelled(mirror, items).reports();
      for (Report& report : reports) std::swap(report.winner, report.loser);
      CHECK(log_probability(model, PartialOrder(items, chains, reports)) ==
            doctest::Approx(whole).epsilon(1e-11));
    }
}

TEST_CASE("an inversion across n items has its published closed form, far below 1e-308") {
  // Mallows (1957): P(last beats first) = n q^(n-1) / [n] - (n-1) q^(n-1) / [n-1], over 1 - q.
  for (const auto& [items, theta] : {std::pair(40, 0.3), std::pair(3000, 2.0), std::pair(100'000, 0.5)}) {
    const double q = std::exp(-theta);
    const double rest = (items - 1) / (1 - std::pow(q, items - 1)) - items * q / (1 - std::pow(q, items));
    CHECK(log_probability(Model::mallows(items, theta), pair(items, items - 1, 0)) ==
          doctest::Approx(std::log(rest) - theta * (items - 1)).epsilon(1e-12));
  }
}

TEST_CASE("under a balanced tree, one pair among 100 items and three among 20 are exact") {
  Random random(14);
  const Model large = balanced_tree(100, random);
  CHECK(std::exp(log_probability(large, pair(100, 80, 13))) ==
        doctest::Approx(marginals(large, PartialOrder(100), {{13, 80}}).pairwise[1][0]).epsilon(1e-11));
  const Model small = balanced_tree(20, random);
  const PartialOrder two(20, {{{17}, {2}}, {{5}, {12}}});
  CHECK(std::exp(log_probability(small, two.joined(pair(20, 8, 15)))) +
            std::exp(log_probability(small, two.joined(pair(20, 15, 8)))) ==
        doctest::Approx(std::exp(log_probability(small, two))).epsilon(1e-11));
}

TEST_CASE("an order that is sparse but connected is counted quickly, whatever its items are called") {
  // A fence of 61 items: a1 > a2 < a3 > ... Its rankings are the Euler numbers, with E(n) / n! -> 2 (2 /
  // pi)^(n + 1).
  constexpr int items = 61;
  Random random(13);
  const Ranking name = shuffled(items, random);
  std::vector<Chain> pairs;
  for (int i = 0; i + 1 < items; ++i) pairs.push_back({{name[i + i % 2]}, {name[i + 1 - i % 2]}});
  CHECK(log_probability(Model::mallows(items, 0), PartialOrder(items, pairs), {.seconds = 0.1}) ==
        doctest::Approx(std::log(2) + (items + 1) * std::log(2 / std::numbers::pi)).epsilon(1e-12));
}

TEST_CASE("answers do not depend on the thread count") {
  const Problem problem = generate_problem("pairs", 50, 4, 2);
  const Model& model = problem.model;
  const PartialOrder& evidence = problem.evidence;
  const auto answers = [&](int threads) {
    const ThreadLimit limit(threads);
    return std::pair(log_probability(model, evidence), sample(model, evidence, 9000, 5));
  };
  CHECK(answers(1) == answers(2));
}

TEST_CASE("work past the limits is refused, and progress can cancel") {
  const Problem hopeless = generate_problem("pairs", 100, 40, 1);
  CHECK_FALSE(probability_cost(hopeless.model, hopeless.evidence).fits(Resources().limit()));
  CHECK_FALSE(try_log_probability(hopeless.model, hopeless.evidence, {}));
  CHECK_THROWS_AS(log_probability(hopeless.model, hopeless.evidence), LimitError);
  CHECK_THROWS_AS(marginals(hopeless.model, hopeless.evidence), LimitError);
  CHECK_THROWS_AS(mode(hopeless.model, hopeless.evidence), LimitError);

  const Problem easy = generate_problem("subranking", 100, 6, 1);
  const Resources cancelling{.progress = [](double) { throw std::range_error("stop"); }};
  CHECK_THROWS_AS(log_probability(easy.model, easy.evidence, cancelling), std::range_error);
}

}  // namespace
}  // namespace mallownet

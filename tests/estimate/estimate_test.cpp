#include <doctest/doctest.h>

#include <string>

#include "estimate/coverage.hpp"
#include "estimate/particles.hpp"
#include "estimate/rounds.hpp"
#include "fixtures/noisy_problems.hpp"
#include "fixtures/random_problems.hpp"
#include "mallownet/estimate.hpp"
#include "mallownet/generate.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

EstimateOptions sampling(std::uint64_t seed, double effort) { return {seed, effort, true}; }

// `count` chains that share out all the items at random. Their posterior has many separate peaks.
PartialOrder random_chains(int items, int count, Random& random) {
  std::vector<Chain> chains(count);
  for (int place = 0; const Item item : shuffled(items, random)) chains[place++ % count].push_back({item});
  return PartialOrder(items, chains);
}

TEST_CASE("a run from either end is unbiased under any guide, and exact with enough particles") {
  Random random(31);
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    const Model model = random_model(7, random);
    const PartialOrder order = random_order(7, random, 5);
    const Relations relations(order);
    const double truth = enumerated_log_probability(model, order);
    const PairCosts costs(model, relations);
    Guide guide(costs, relations);
    guide.learn(sample(model, order, trial % 3, trial), HUGE_VAL);
    for (const End end : {from_top, from_bottom}) {
      double sum = 0;
      double squares = 0;
      for (int run = 0; run < 600; ++run) {
        const double excess =
            std::exp(run_particles(guide, end, 4, 0, random, Budget()).log_probability - truth) - 1;
        sum += excess;
        squares += excess * excess;
      }

      CHECK(std::abs(sum) < 4.5 * std::sqrt(squares) + 0.3);
      CHECK(run_particles(guide, end, 1e12, 0, random, Budget()).log_probability ==
            doctest::Approx(truth).epsilon(1e-8));
    }
  }
}

TEST_CASE("an answer that fits the effort is exact, and says so") {
  const Model model = Model::mallows(80, 8);
  const PartialOrder order(80, {{{9}, {69}}, {{4}, {51}}, {{0}, {77}}, {{44}, {47}}});
  const Estimate estimate = estimate_log_probability(model, order);
  CHECK(estimate.log_probability == log_probability(model, order));
  CHECK(estimate.standard_error == 0);
  CHECK(estimate_marginals(model, order, {{44}}).exact);
  CHECK(estimate_sample(model, order, 3).value == sample(model, order, 3, 1));

  const Estimate sampled = estimate_log_probability(model, order, sampling(2, 0.01));
  CHECK(sampled.log_probability <= 0);
  CHECK(sampled.standard_error > 0);
  CHECK(std::abs(sampled.log_probability - estimate.log_probability) < 4 * sampled.standard_error);
}

TEST_CASE("errors cover the truth on chains that go against the reference, and so do their sums" *
          doctest::test_suite("long")) {
  Random random(33);
  Coverage coverage;
  Estimate excess{0, 0};
  for (int trial = 0; trial < 40; ++trial) {
    const Model model = Model::mallows(32, std::vector{0.05, 0.7, 3.0, 60.0}[trial % 4]);
    const PartialOrder order = random_chains(32, 2 + trial % 3, random);
    const double truth = log_probability(model, order);
    const auto [value, error] = estimate_log_probability(model, order, sampling(trial, 0.002));
    coverage.add(value, error, truth);
    excess = {excess.log_probability + value - truth, std::hypot(excess.standard_error, error)};
  }
  CHECK(coverage.share() >= 0.9);
  CHECK(coverage.worst < 5);
  CHECK(coverage.errors / coverage.estimates < 0.15);
  CHECK(std::abs(excess.log_probability) < 3 * excess.standard_error);
}

TEST_CASE("marginals lie within their errors, which are 0 only where the evidence settles a cell") {
  Random random(34);
  Coverage coverage;
  for (int trial = 0; trial < 8; ++trial) {
    const Model model = trial % 2 == 0 ? Model::mallows(24, 0.3 * trial) : random_model(24, random);
    const PartialOrder order =
        trial < 4 ? random_chains(24, 2, random) : generate_problem("survey", 24, 40, trial).evidence;
    const Answer<Marginals> found = estimate_marginals(model, order, {}, sampling(trial, 0.02));
    const Marginals truth = marginals(model, order);
    coverage.add(found, truth);
    for (Item a = 0; a < 24; ++a)
      for (Item b = 0; b < a; ++b) {
        const bool open = order.cycle_with(PartialOrder(24, {{{a}, {b}}})).empty() &&
                          order.cycle_with(PartialOrder(24, {{{b}, {a}}})).empty();
        REQUIRE((found.standard_error.pairwise[a][b] > 0) == open);
      }
  }
  CHECK(coverage.share() > 0.9);
  CHECK(coverage.worst < 6);
  CHECK(coverage.errors / coverage.estimates < 0.02);
}

TEST_CASE("a conditional is right for an event and for its rare opposite") {
  Random random(35);
  const Model model = Model::mallows(45, 0.5);
  const PartialOrder given = random_chains(45, 3, random);
  const Item a = given.chains()[0][4][0];
  const Item b = given.chains()[1][9][0];
  for (const PartialOrder& event : {PartialOrder(45, {{{a}, {b}}}), PartialOrder(45, {{{b}, {a}}})}) {
    const auto [value, error] = estimate_log_conditional(model, event, given, sampling(1, 0.02));
    CHECK(std::abs(value - log_conditional(model, event, given)) < 4 * error);
    CHECK(error < 0.1);
  }
}

TEST_CASE("approximate draws obey the evidence and follow the posterior, whatever the thread count") {
  const Problem problem = generate_problem("local", 16, 9, 3);
  const auto draw = [&](int threads) {
    const ThreadLimit limit(threads);
    return estimate_sample(problem.model, problem.evidence, 2000, sampling(5, 0.02));
  };
  const auto drawn = draw(2);
  CHECK(!drawn.exact);
  CHECK(drawn.value == draw(1).value);
  Matrix shares(16, 16);
  for (const Ranking& ranking : drawn.value) {
    REQUIRE(obeys(ranking, problem.evidence));
    for (int rank = 0; rank < 16; ++rank) shares[ranking[rank]][rank] += 1.0 / 2000;
  }
  const Matrix truth = marginals(problem.model, problem.evidence).rank;
  for (std::size_t cell = 0; cell < truth.cells().size(); ++cell)
    REQUIRE(std::abs(shares.cells()[cell] - truth.cells()[cell]) < 0.05);
}

TEST_CASE("estimates weigh noisy reports, beside chains and in mixtures") {
  Random random(37);
  Coverage totals;
  Coverage cells;
  for (int trial = 0; trial < 24; ++trial) {
    const Problem problem = noisy_or_mixed(trial, 6, random, 9);
    const Joint truth(problem);
    const auto [value, error] =
        estimate_log_probability(problem.model, problem.evidence, sampling(trial, 0.002));
    totals.add(value, error, std::log(truth.total));
    cells.add(estimate_marginals(problem.model, problem.evidence, {}, sampling(trial, 0.004)),
              {identity(6), truth.rank, truth.pairwise});
  }
  CHECK(totals.worst < 4);
  CHECK(totals.errors / totals.estimates < 0.05);
  CHECK(cells.share() > 0.9);
  CHECK(cells.worst < 6);
}

TEST_CASE("runs that agree among themselves do not hide a gap between the two ends") {
  ByRun logs;
  for (int run = 0; run < run_count; ++run) logs[run] = end_of_run(run) == from_top ? -100.0 : -100.2;
  const auto [value, error] = pooled(logs);
  CHECK(value == doctest::Approx(std::log((1 + std::exp(-0.2)) / 2) - 100));
  CHECK(value + 2 * error > -100);
}

TEST_CASE("an estimate that cannot be trusted is refused, with bounds that hold" *
          doctest::test_suite("long")) {
  Random random(36);
  const Model model = Model::mallows(240, 5);
  const PartialOrder order = random_chains(240, 3, random);
  const double truth = log_probability(model, order);
  // The memory allows only a few particles, however long it insists.
  const Resources little{.memory_bytes = least_sampling_cost(model, order).memory_bytes};
  try {
    estimate_log_probability(model, order, sampling(1, 0.001), little);
    FAIL("it gave an estimate");
  } catch (const LimitError& error) {
    const std::string text = error.what();
    CHECK(error.remedy == Setting::effort);
    CHECK(std::stod(text.substr(text.find("at most") + 7)) >= truth);
    CHECK(std::stod(text.substr(text.find("at least") + 8)) <= truth);
  }
}

}  // namespace

}  // namespace mallownet

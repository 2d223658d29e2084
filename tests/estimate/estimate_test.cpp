#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "estimate/catalogue_sampler.hpp"
#include "estimate/coverage.hpp"
#include "estimate/particles.hpp"
#include "estimate/random_evidence.hpp"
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
    const Model model = Model::mallows(32, std::vector{0.01, 0.03, 0.06, 0.1}[trial % 4]);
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
    const Model model = trial % 2 == 0 ? Model::mallows(24, 0.03 * trial)
                                       : random_tree(24, random, [&] { return 0.2 * random.uniform(); });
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
  const Model model = Model::mallows(45, 0.07);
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
    if (truth.total < 1e-9) continue;  // It may be refused.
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

TEST_CASE("reports count once where one piece is exact and another is sampled") {
  const Model model = Model::mallows(63, 0.1).with_noise(0.3);
  const PartialOrder evidence(63, {},
                              {{0, 30}, {40, 10}, {20, 50}, {55, 5}, {25, 59}, {61, 60, 5}, {60, 62, 5}});
  const auto [value, error] = estimate_log_probability(model, evidence, {.effort = 0.001});
  CHECK(error > 0);
  CHECK(std::abs(value - log_probability(model, evidence)) < 4 * error);
}

// The sampler is meant for few named items among many, but is unbiased for any.
TEST_CASE("halving agrees with enumeration, in its probability and in its draws") {
  Random random(39);
  for (int trial = 0; trial < 12; ++trial) {
    CAPTURE(trial);
    const Model plain = Model::mallows(7, std::vector{1e-6, 0.2, 0.8}[trial % 3]);
    const Problem problem =
        trial % 2 == 0 ? Problem{plain, random_evidence::answers_from(plain, 2, 2 + trial / 6, false, random)}
                       : Problem{plain.with_noise(0.1), random_evidence::random_reports(7, 3, random)};
    const Joint truth(problem);
    const Runs runs =
        sample_by_halving(problem.model, problem.evidence, {0.03, 120, random.bits()}, Budget());
    const auto [value, error] = RunWeights(runs.logs).estimate(runs.resolution);
    CHECK(error < 0.04);
    const double if_all_right = count_of(problem.evidence.reports()) * std::log(0.9);
    CHECK(std::abs(value + if_all_right - std::log(truth.total)) < 4 * error);
    Matrix shares(7, 7);
    for (const std::vector<Ranking>& draws : runs.draws)
      for (const Ranking& ranking : draws) {
        REQUIRE(obeys(ranking, problem.evidence));
        for (int rank = 0; rank < 7; ++rank) shares[ranking[rank]][rank] += 1.0 / (120 * run_count);
      }
    for (std::size_t cell = 0; cell < shares.cells().size(); ++cell)
      REQUIRE(std::abs(shares.cells()[cell] - truth.rank.cells()[cell]) < 0.05);
  }
}

// With h(k) = k / (1 - q^k), an item beats the one d places later with probability h(d + 1) - h(d) (Mallows
// 1957). Nested pairs are independent.
TEST_CASE("nested pairs in a large catalogue have the product of their published probabilities") {
  constexpr double theta = 2e-4;
  const auto holds = [](int d) {
    return (d + 1) / -std::expm1(-theta * (d + 1)) - d / -std::expm1(-theta * d);
  };
  const Model model = Model::mallows(50'000, theta);
  const PartialOrder evidence(50'000, {{{30'000}, {2000}}, {{9000}, {14'000}}});
  const auto [value, error] =
      estimate_log_probability(model, evidence, sampling(1, 0.02), {.memory_bytes = 2e7});
  CHECK(error < 0.02);
  CHECK(std::abs(value - std::log((1 - holds(28'000)) * holds(5000))) < 4 * error);
}

TEST_CASE("marginals in a catalogue lie within their errors") {
  const Model model = Model::mallows(120, 0.05);
  const PartialOrder evidence(120, {{{70}, {20}, {100}}});
  const MarginalQuery query{{20, 45, 100}};
  Coverage coverage;
  coverage.add(estimate_marginals(model, evidence, query, sampling(1, 0.02)),
               marginals(model, evidence, query));
  CHECK(coverage.share() > 0.9);
  CHECK(coverage.worst < 5);
  CHECK(coverage.errors / coverage.estimates < 0.005);
}

LimitError refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const LimitError& error) {
    return error;
  }
  FAIL("it gave an answer");
  return LimitError("");
}

TEST_CASE("implausible evidence is refused under every seed, and no advice points to an estimate") {
  Random random(36);
  const Model model = Model::mallows(48, 1);
  const PartialOrder order =
      random_evidence::interleaved_chains(48, 3, random, [] { return random_evidence::Twist::reversed; });
  const double truth = log_probability(model, order);
  for (int seed = 0; seed < 3; ++seed) {
    const std::string text =
        refusal_of([&] { estimate_log_probability(model, order, sampling(seed, 0.001)); }).what();
    CHECK(text.find("so unlikely") != std::string::npos);
    CHECK(std::stod(text.substr(text.find("at least") + 8)) <= truth);
  }
  const auto advises = [&](const Model& own) {
    return refusal_of([&] { estimate_log_probability(own, order, {.may_sample = false}, {.seconds = 1e-9}); })
        .has_estimate;
  };
  CHECK(!advises(model));
  CHECK(advises(Model::mallows(48, 0.005)));
  CHECK(!refusal_of([&] {
           estimate_sample(model, PartialOrder(48), 1e12, {.may_sample = false});
         }).has_estimate);
}

TEST_CASE("unlikely evidence with a single peak is estimated, as far as the range of a double allows") {
  const Model model = Model::mallows(40, 0.8);
  for (const PartialOrder& order : {PartialOrder(40, {{{39}, {0}}, {{35}, {4}}, {{30}, {2}}}),
                                    PartialOrder(40, {{{39}, {25}, {12}, {0}}})}) {
    const auto [value, error] = estimate_log_probability(model, order, sampling(1, 0.01));
    CHECK(std::abs(value - log_probability(model, order)) < 4 * error);
  }
  const PartialOrder far(10'000, {{{9500}, {500}}});
  CHECK_THROWS_AS(
      estimate_log_probability(Model::mallows(10'000, 0.1), far, sampling(1, 0.001), {.seconds = 0.5}),
      LimitError);
}

TEST_CASE("a cluster that is far from the voter does not spoil a mixture's estimate") {
  Random random(40);
  const Model model = random_evidence::two_clusters(36, 1, random);
  const PartialOrder order = random_evidence::answers_from(model.clusters()[0].model, 3, 12, true, random);
  const auto [value, error, is_exact] = estimate_memberships(model, order, sampling(1, 0.004));
  CHECK(std::abs(value.log_probability - log_probability(model, order)) < 4 * error.log_probability);
  CHECK(value.clusters[1] < 1e-20);
}

}  // namespace

}  // namespace mallownet

#include "mallownet/estimate.hpp"

#include <doctest/doctest.h>

#include "estimate/samplers.hpp"
#include "inference/random_problems.hpp"
#include "mallownet/generate.hpp"
#include "sweep/insertion/program.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

// How many standard errors the mean of many runs with few particles lies from the truth.
template <class Sampler>
double score_of(const Sampler& sampler, double truth, Random& random) {
  constexpr int runs = 400;
  double sum = 0;
  double squares = 0;
  for (int run = 0; run < runs; ++run) {
    const double excess = std::exp(sampler.run(8, random) - truth) - 1;
    sum += excess;
    squares += excess * excess;
  }
  return std::abs(sum) / (std::sqrt(squares) + 1e-8);
}

TEST_CASE("all three samplers are unbiased") {
  Random random(31);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const Model model = random_model(7, random);
    const PartialOrder order = random_order(7, random, 5);
    if (order.chains().empty()) continue;
    const Relations relations(order);
    const double truth = enumerated_log_probability(model, order);
    CHECK(score_of(GrowingSampler(model, relations), truth, random) < 4.5);
    const SelectionBeam selection(model, relations, sample(model, order, 5, trial));
    CHECK(score_of(selection, truth, random) < 4.5);
    CHECK(selection.run(100, random) == doctest::Approx(truth).epsilon(1e-12));
    Tally unlimited({HUGE_VAL, HUGE_VAL});
    if (const Plan plan = plan_sweep(model, relations, {}, unlimited); plan.size() == 1) {
      const InsertionBeam beam(model, plan[0]);
      CHECK(score_of(beam, truth, random) < 4.5);
      CHECK(beam.run(100'000, random) == doctest::Approx(truth).epsilon(1e-12));
    }
  }
}

TEST_CASE("two standard errors cover the truth about 95% of the time") {
  const Problem problem = generate_problem("survey", 20, 25, 1);
  const double truth = log_probability(problem.model, problem.evidence);
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Estimate estimate = estimate_log_probability(problem.model, problem.evidence, {seed, 0.002});
    covered += std::abs(estimate.log_probability - truth) <= 2 * estimate.standard_error;
    REQUIRE(estimate.standard_error < 0.3);
  }
  CHECK(covered >= 88);
  CHECK(covered < 100);
}

TEST_CASE("estimates hold where doubles would underflow") {
  const Model model = Model::mallows(30, 60);
  const PartialOrder order(30, {{{29}, {2}}, {{20}, {0}}});
  const double truth = log_probability(model, order);
  Random random(32);
  CHECK(GrowingSampler(model, Relations(order)).run(2000, random) == doctest::Approx(truth).epsilon(1e-3));
  CHECK(estimate_log_probability(model, order, {1, 0.02}).log_probability ==
        doctest::Approx(truth).epsilon(1e-4));
}

TEST_CASE("estimated marginals lie within their standard errors, whatever the thread count") {
  const Problem problem = generate_problem("local", 16, 9, 3);
  const Marginals exact = marginals(problem.model, problem.evidence);
  const auto estimate = [&](int threads) {
    const ThreadLimit limit(threads);
    return estimate_marginals(problem.model, problem.evidence, {}, {5, 0.03});
  };
  const EstimatedMarginals found = estimate(2);
  for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
    for (std::size_t cell = 0; cell < (exact.*table).cells().size(); ++cell)
      REQUIRE(std::abs((found.value.*table).cells()[cell] - (exact.*table).cells()[cell]) <
              5 * (found.standard_error.*table).cells()[cell] + 1e-3);
  CHECK(std::ranges::max(found.standard_error.pairwise.cells()) < 0.02);
  CHECK(std::ranges::equal(estimate(1).value.rank.cells(), found.value.rank.cells()));
}

}  // namespace
}  // namespace mallownet

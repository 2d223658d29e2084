#include <doctest/doctest.h>

#include "estimate/coverage.hpp"
#include "fixtures/noisy_problems.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

bool are_close(std::span<const double> a, std::span<const double> b, double tolerance = 1e-10) {
  return std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= tolerance; });
}

double expected_wrong(const Matrix& pairwise, const PartialOrder& evidence) {
  double wrong = 0;
  for (const auto& [winner, loser, count] : evidence.reports()) wrong += count * pairwise[loser][winner];
  return wrong;
}

// Within five standard deviations.
bool follow(const std::vector<Ranking>& draws, const Matrix& pairwise) {
  const double count = draws.size();
  Matrix wins(pairwise.rows(), pairwise.rows());
  for (const Ranking& draw : draws)
    for (auto winner = draw.begin(); winner != draw.end(); ++winner)
      for (auto loser = winner + 1; loser != draw.end(); ++loser) ++wins[*winner][*loser];
  return std::ranges::equal(wins.cells(), pairwise.cells(), [&](double seen, double p) {
    return std::abs(seen - count * p) <= 5 * std::sqrt(count * p * std::abs(1 - p)) + (p > 0 ? 4 : 0);
  });
}

TEST_CASE("each sweep weighs reports as enumeration does" * doctest::test_suite("long")) {
  Random random(31);
  for (int trial = 0; trial < 900; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(6);
    auto [model, evidence] =
        with_reports(steeper(random_model(items, random), trial % 5 == 0 ? 500 : 1), random, 7);
    if (trial % 7 == 0) model = model.with_noise(1e-200);
    const Relations relations(evidence);
    const Posterior expected = posterior(model, evidence);
    const double log_weight =
        expected.log_probability - count_of(evidence.reports()) * std::log1p(-model.noise());
    const double tolerance = 1e-11 * std::max(1.0, -log_weight);
    const auto run = [&now = model](const auto& job) { return job.run(now, Budget()); };

    for (const auto sweep : {insertion_probability, selection_probability})
      REQUIRE(std::abs(run(sweep({model, relations, unlimited})) - log_weight) < tolerance);
    for (const auto sweep : {insertion_marginals, selection_marginals}) {
      const Marginals found = run(sweep({model, relations, unlimited}, {identity(items)}));
      REQUIRE(are_close(found.rank.cells(), expected.rank.cells()));
      REQUIRE(are_close(found.pairwise.cells(), expected.pairwise.cells()));
    }
    const Gradient by_insertion = run(insertion_gradient({model, relations, unlimited}));
    const Gradient by_selection = run(selection_gradient({model, relations, unlimited}));
    REQUIRE(are_close(by_insertion.slopes, by_selection.slopes, 1e-8));
    for (const Gradient* found : {&by_insertion, &by_selection})
      REQUIRE(std::abs(found->wrong_reports - expected_wrong(expected.pairwise, evidence)) < 1e-8);
    for (const auto sweep : {insertion_draws, selection_draws}) {
      const Ranking best = run(sweep({model, relations, unlimited}, {.likeliest = true}))[0];
      REQUIRE(obeys(best, evidence));
      REQUIRE(penalty(model, best) + surprise(model, evidence, best) ==
              doctest::Approx(expected.least_penalty).epsilon(1e-10));
      if (trial % 4 == 0)
        REQUIRE(follow(run(sweep({model, relations, unlimited}, {3000, 1})), expected.pairwise));
    }
  }
}

TEST_CASE("every query on noisy and mixed problems is the enumerated one") {
  Random random(32);
  for (int trial = 0; trial < 900; ++trial) {
    CAPTURE(trial);
    const int items = 1 + random.below(6);
    const Problem problem = noisy_or_mixed(trial, items, random, 6);
    const auto& [model, evidence] = problem;
    const Joint joint(problem);
    const std::vector<double> shares = model.is_mixture() ? joint.clusters : std::vector<double>();
    const auto log_total = doctest::Approx(std::log(joint.total)).epsilon(1e-11);
    REQUIRE(log_probability(model, evidence) == log_total);
    REQUIRE(enumerated_log_probability(model, evidence) == log_total);
    REQUIRE(are_close(memberships(model, evidence).clusters, shares));

    const Marginals all = marginals(model, evidence);
    REQUIRE(are_close(all.rank.cells(), joint.rank.cells()));
    REQUIRE(are_close(all.pairwise.cells(), joint.pairwise.cells()));
    REQUIRE(are_close(all.clusters, shares));
    const Item asked = random.below(items);
    REQUIRE(are_close(marginals(model, evidence, {{asked}}).rank[0], joint.rank[asked]));

    const Mode best = mode(model, evidence);
    const double highest = std::ranges::max_element(joint.probabilities, {}, [](const auto& entry) {
                             return entry.second;
                           })->second;
    REQUIRE(joint.probabilities.at({best.cluster, best.ranking}) / highest ==
            doctest::Approx(1).epsilon(1e-9));
    REQUIRE(best.log_probability == doctest::Approx(std::log(highest / joint.total)).epsilon(1e-10));
    if (trial % 4 == 0) REQUIRE(follow(sample(model, evidence, 3000, trial), joint.pairwise));

    const Gradient found = gradient(model, evidence);
    REQUIRE(found.log_probability == log_total);
    REQUIRE(std::abs(found.wrong_reports - expected_wrong(joint.pairwise, evidence)) < 1e-9);
    for (std::size_t p = 0; p < found.slopes.size(); ++p) {
      std::vector<double> thetas = model.thetas();
      thetas[p] += 1e-6;
      const double rise =
          enumerated_log_probability(model.with_thetas(thetas), evidence) - std::log(joint.total);
      REQUIRE(std::abs(found.slopes[p] - rise / 1e-6) < 1e-4);
    }
  }
}

// A report weighs e + (1 - 2e) [it is right]. Multiplied out, that is a sum over certain evidence.
TEST_CASE("beyond enumeration, reports are a sum over the sets of them that hold") {
  Random random(33);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const int items = 15 + random.below(15);
    const Model model = random_model(items, random).with_noise(0.15);
    const Ranking picks = shuffled(items, random);
    const std::vector<Report> reports{
        {picks[0], picks[1]}, {picks[1], picks[2]}, {picks[2], picks[trial % 2 == 0 ? 0 : 3]}};
    double sum = 0;
    for (unsigned set = 0; set < 8; ++set) {
      std::vector<Chain> chains;
      for (int r = 0; r < 3; ++r)
        if (set >> r & 1) chains.push_back({{reports[r].winner}, {reports[r].loser}});
      if (set == 7 && trial % 2 == 0) continue;
      sum += std::pow(0.7, chains.size()) * std::pow(0.15, 3 - chains.size()) *
             std::exp(log_probability(model, PartialOrder(items, chains)));
    }
    REQUIRE(log_probability(model, PartialOrder(items, {}, reports)) ==
            doctest::Approx(std::log(sum)).epsilon(1e-11));
  }
}

// Enough items for the selection sweep to split them into tiles, with reports within and across those.
TEST_CASE("beyond enumeration, the two sweeps agree on reports") {
  Random random(36);
  for (int trial = 0; trial < 20; ++trial) {
    CAPTURE(trial);
    const auto [model, evidence] =
        with_reports(trial % 2 == 0 ? Model::mallows(16, 0.3) : random_model(14, random), random, 6);
    const Relations relations(evidence);
    const Gradient a = insertion_gradient({model, relations, unlimited}).run(model, Budget());
    const Gradient b = selection_gradient({model, relations, unlimited}).run(model, Budget());
    REQUIRE(a.log_probability == doctest::Approx(b.log_probability).epsilon(1e-11));
    REQUIRE(a.wrong_reports == doctest::Approx(b.wrong_reports).epsilon(1e-9));
    REQUIRE(are_close(a.slopes, b.slopes, 1e-8));
  }
}

TEST_CASE("a prepared query runs under other thetas and another noise") {
  Random random(34);
  for (int trial = 0; trial < 100; ++trial) {
    const auto [model, evidence] = noisy_or_mixed(2 * (trial % 2), 6, random, 5);
    std::vector<double> thetas = model.thetas();
    for (double& theta : thetas) theta = random.uniform();
    const Joint joint({model.with_thetas(thetas).with_noise(0.3), evidence});
    REQUIRE(prepare_probability(model, evidence).run_with_noise(thetas, 0.3) ==
            doctest::Approx(std::log(joint.total)).epsilon(1e-11));
    REQUIRE(are_close(prepare_marginals(model, evidence).run_with_noise(thetas, 0.3).rank.cells(),
                      joint.rank.cells()));
    REQUIRE(follow(prepare_sample(model, evidence, 1000, 1).run_with_noise(thetas, 0.3), joint.pairwise));
    REQUIRE_THROWS_AS(prepare_probability(model, evidence).run_with_noise(thetas, 0), std::invalid_argument);
  }
}

TEST_CASE("without noise reports are certain, and a single cluster is its model") {
  const Model model = Model::mallows(12, 0.3);
  const PartialOrder reports(12, {}, {{9, 2, 2}, {2, 5}, {7, 0}});
  const PartialOrder chains(12, {{{9}, {2}}, {{2}, {5}}, {{7}, {0}}});
  CHECK(log_probability(model, reports) == log_probability(model, chains));
  CHECK_THROWS_AS(log_probability(model, reports.joined(PartialOrder(12, {}, {{5, 9}}))), CycleError);
  CHECK(log_conditional(model, PartialOrder(12, {}, {{5, 9}}), reports) == -HUGE_VAL);

  const Model single = Model::mixture({{1, model}});
  CHECK(log_probability(single, chains) == log_probability(model, chains));
  CHECK(sample(single, chains, 50, 3) == sample(model, chains, 50, 3));
  CHECK(are_close(marginals(single, chains).rank.cells(), marginals(model, chains).rank.cells(), 0));
}

TEST_CASE("progress can cancel draws while they are under way, with or without clusters") {
  const Model model = Model::mallows(50, 0.1);
  const Resources cancelling{.progress = [](double share) {
    if (share > 0 && share < 0.25) throw std::range_error("stop");
  }};
  for (const Model& each : {model, Model::mixture({{1, model}, {1, model}})})
    CHECK_THROWS_AS(sample(each, PartialOrder(50), 50'000, 1, cancelling), std::range_error);
}

TEST_CASE("clusters are weighed far below the range of a double") {
  Chain reversed;
  for (Item item = 40; item-- > 0;) reversed.push_back({item});
  const PartialOrder evidence(40, {reversed});
  const Model a = Model::mallows(40, 2);
  const Model b = Model::mallows(40, 2.001);
  const Memberships found = memberships(Model::mixture({{1, a}, {3, b}}), evidence);
  const double odds = 3 * std::exp(log_probability(b, evidence) - log_probability(a, evidence));
  CHECK(found.clusters[0] == doctest::Approx(1 / (1 + odds)).epsilon(1e-11));
  CHECK(found.log_probability ==
        doctest::Approx(log_probability(a, evidence) + std::log((1 + odds) / 4)).epsilon(1e-14));
}

// The clusters are close, so that the memberships are in doubt, and carry error into every cell.
TEST_CASE("the errors of a mixture's estimates cover the exact answers" * doctest::test_suite("long")) {
  Coverage totals, shares, cells;
  Random random(35);
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const PartialOrder evidence = generate_problem("survey", 16, 22, seed).evidence;
    std::vector<Cluster> clusters;
    for (const double theta : {0.3, 0.32, seed % 2 == 0 ? 0.35 : 1.5}) {
      std::vector<std::string> names = ItemNames(16).all();
      const int place = random.below(14);
      std::swap(names[place], names[place + 2]);
      clusters.push_back({1, Model::mallows(16, theta).with_names(names)});
    }
    const Model model = Model::mixture(clusters);
    const EstimateOptions options{seed, 0.03, true};
    const Memberships truth = memberships(model, evidence);
    const auto [value, error, is_exact] = estimate_memberships(model, evidence, options);
    REQUIRE(error.log_probability > 0);
    totals.add(value.log_probability, error.log_probability, truth.log_probability);
    for (int k = 0; k < 3; ++k) shares.add(value.clusters[k], error.clusters[k], truth.clusters[k]);
    const Marginals exact = marginals(model, evidence);
    cells.add(estimate_marginals(model, evidence, {}, options), exact);
    if (seed < 3) CHECK(follow(estimate_sample(model, evidence, 150, options).value, exact.pairwise));
  }
  for (const Coverage& coverage : {totals, shares, cells}) {
    CHECK(coverage.share() > 0.88);
    CHECK(coverage.worst < 6);
  }
}

TEST_CASE("the likeliest pair can lie in a cluster whose membership rounds to 0") {
  const Model model = Model::mixture({{1, Model::mallows(400, 0)}, {1, Model::mallows(400, 5)}});
  const Mode best = mode(model, PartialOrder(400, {{{200}, {0}}}));
  CHECK(best.clusters == std::vector{1.0, 0.0});
  CHECK(best.cluster == 1);
}

}  // namespace
}  // namespace mallownet

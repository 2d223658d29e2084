#include <doctest/doctest.h>

#include "fixtures/random_problems.hpp"
#include "mallownet/generate.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

// Each node's expected inversions without the evidence, less those with it.
std::vector<double> enumerated_slopes(const Model& model, const Matrix& beats) {
  const Matrix prior = posterior(model, PartialOrder(model.size())).pairwise;
  std::vector<double> slopes(model.thetas().size());
  for (int k = 0; k + 1 < model.size(); ++k) {
    if (model.node(k).parameter == Model::fixed_at_zero) continue;
    for (Item x = model.node(k).first; x <= k; ++x)
      for (Item y = k + 1; y <= model.node(k).last; ++y)
        slopes[model.node(k).parameter] += prior[y][x] - beats[y][x];
  }
  return slopes;
}

void require_close(const Gradient& found, const Gradient& expected) {
  REQUIRE(found.log_probability == doctest::Approx(expected.log_probability).epsilon(1e-11));
  REQUIRE(found.slopes.size() == expected.slopes.size());
  for (std::size_t p = 0; p < found.slopes.size(); ++p)
    REQUIRE(found.slopes[p] == doctest::Approx(expected.slopes[p]).epsilon(1e-10));
}

// Along one random direction, which involves every slope.
void check_finite_difference(const Model& model, const PartialOrder& evidence, Random& random) {
  constexpr double step = 1e-6;
  const Gradient found = gradient(model, evidence);
  std::vector<double> above = model.thetas();
  std::vector<double> below = above;
  double slope = 0;
  for (std::size_t p = 0; p < above.size(); ++p) {
    const double direction = 0.5 + random.uniform();
    above[p] += step * direction;
    below[p] -= step * direction;
    slope += found.slopes[p] * direction;
  }
  const auto total = prepare_probability(model, evidence);
  CHECK(found.log_probability == doctest::Approx(total.run()).epsilon(1e-11));
  CHECK(slope == doctest::Approx((total.run_with(above) - total.run_with(below)) / (2 * step)).epsilon(1e-6));
}

TEST_CASE("the gradient equals enumeration, by each sweep and by pieces") {
  Random random(21);
  for (int trial = 0; trial < 900; ++trial) {
    CAPTURE(trial);
    const int items = 1 + random.below(trial % 10 == 0 ? 7 : 6);
    Model model = random_model(items, random);
    if (trial % 3 == 0) model = steeper(model, trial % 2 == 0 ? 500 : 1);
    const PartialOrder order = random_order(items, random, 5);
    const Posterior truth = posterior(model, order);
    const Gradient expected{truth.log_probability, enumerated_slopes(model, truth.pairwise)};
    require_close(gradient(model, order), expected);
    if (items == 1) continue;
    for (const auto sweep : {selection_gradient, insertion_gradient})
      require_close(sweep({model, Relations(order), unlimited}).run(model, Budget()), expected);
  }
}

TEST_CASE("beyond enumeration, the sweeps agree on the gradient") {
  Random random(22);
  for (int trial = 0; trial < 80; ++trial) {
    CAPTURE(trial);
    const int items = 10 + random.below(5);
    Model model = random_model(items, random);
    if (trial % 2 == 0) model = steeper(model, trial % 8 == 0 ? 500 : 1);
    const Relations relations(random_order(items, random, 5));
    require_close(insertion_gradient({model, relations, unlimited}).run(model, Budget()),
                  selection_gradient({model, relations, unlimited}).run(model, Budget()));
  }
}

TEST_CASE("the gradient matches finite differences in every family of evidence and of models") {
  Random random(23);
  constexpr int items = 24;
  for (const std::string& family : evidence_families()) {
    CAPTURE(family);
    const PartialOrder evidence = generate_problem(family, items, family == "survey" ? 60 : 3, 1).evidence;
    std::vector<double> thetas(items - 1);
    for (double& theta : thetas) theta = 0.01 + random.uniform();
    check_finite_difference(Model::mallows(items, 0.001 + random.uniform() / 20), evidence, random);
    check_finite_difference(Model::generalized_mallows(thetas), evidence, random);
    check_finite_difference(balanced_tree(items, random), evidence, random);
  }
  check_finite_difference(Model::mallows(900, 3), PartialOrder(900, {{{859}, {573}, {122}, {58}}}), random);
}

TEST_CASE("a prepared gradient serves other thetas, and zero keeps its slope") {
  // Under the uniform distribution, a > b lowers the expected inversions by d / 3 + 1 / 6, d places apart.
  const PartialOrder pair(50, {{{10}, {40}}});
  const auto prepared = prepare_gradient(Model::mallows(50, 0.4), pair);
  require_close(prepared.run_with(std::vector{0.0}), {-std::log(2.0), {30.0 / 3 + 1.0 / 6}});
  require_close(gradient(Model::mallows(50, 0), pair), prepared.run_with(std::vector{0.0}));
}

TEST_CASE("the gradient is the same on any threads, and when memory forces checkpoints" *
          doctest::test_suite("long")) {
  const Model model = Model::mallows(130, 0.05);
  const Relations relations(PartialOrder(130, {{{87}, {0}}, {{88}, {1}}, {{129}, {43}}, {{128}, {42}}}));
  const auto job = insertion_gradient({model, relations, unlimited});
  const auto slopes = [&](int threads, double bytes) {
    const ThreadLimit limit(threads);
    return job.run(model, Budget({.memory_bytes = bytes})).slopes;
  };
  CHECK(slopes(1, 4e9) == slopes(2, job.cost.memory_bytes));
}

TEST_CASE("a long list that merges into a short one keeps the backward layers finite") {
  // From a place where it can never be, the cursor would have up to C(1200, 600) ways to go on.
  constexpr int items = 1200;
  std::vector<Model::Node> nodes{{0, 2, 0.3}, {1, 2, 0.2}, {0, items - 1, 1e-6}};
  for (Item k = 3; k + 1 < items; ++k) nodes.push_back({k, items - 1, 0.5});
  const Model model = Model::tree(nodes).tied();
  const PartialOrder evidence(items, {{{2}, {0}, {1}}, {{4}, {3}}});
  require_close(insertion_gradient({model, Relations(evidence), unlimited}).run(model, Budget()),
                gradient(model, evidence));
}

}  // namespace

}  // namespace mallownet

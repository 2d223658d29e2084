// Insertion sweeps in which some items go in ahead of their turn.
#include <doctest/doctest.h>

#include "mallownet/generate.hpp"
#include "sweep/insertion/forward.hpp"
#include "sweep/run_job.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

bool overtakes_early_items(const Plan& plan) {
  return std::ranges::any_of(plan[0], [](const Step& step) { return !step.ahead.empty(); });
}

TEST_CASE("plans with early items give the probability that enumeration does") {
  Random random(9);
  int with_early = 0;
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const Model model = Model::mallows(8, 2 * random.uniform());
    const PartialOrder order = generate_problem("subranking", model.size(), 5 + trial % 2, trial).evidence;
    const Relations relations(order);
    const Schedule any{schedule(model, relations, {.reduced = false}, {}).plan, HUGE_VAL};
    const auto program = make_program(
        with_bounds(with_early_items(any, relations, 1).plan, relations, {}, Tracking::by_future),
        Tally(unlimited));
    if (!overtakes_early_items(program->plan)) continue;
    ++with_early;
    const Simplex simplex(model.size(), program->tally.widest());
    const Budget budget;
    const double total =
        Forward<double>(model, simplex, budget).ends_of(program->branches)[0][LayerLayout::margin];
    REQUIRE(std::log(total) == doctest::Approx(enumerated_log_probability(model, order)).epsilon(1e-12));
  }
  CHECK(with_early > 5);
}

TEST_CASE("early items make rankings of subsets cheaper, and leave a single pair alone") {
  const Model model = Model::mallows(100, 0.05);
  double with = 0;
  double without = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const Relations relations(generate_problem("subranking", model.size(), 10, trial).evidence);
    const SweepInput input{model, relations, unlimited};
    with += make_program(input)->tally.cost().seconds;
    Tally tally(unlimited);
    without += make_program(plan_sweep(input, {relations.linked[0]}, tally), tally)->tally.cost().seconds;
  }
  CHECK(with < without / 2);

  const Relations far_apart(PartialOrder(20'000, {{{19'999}, {0}}}));
  CHECK_FALSE(overtakes_early_items(make_program({Model::mallows(20'000, 0.1), far_apart, unlimited})->plan));
}

TEST_CASE("with early items, the sweeps agree on probabilities, gradients, modes and draws, at any theta") {
  Random random(10);
  const std::vector thetas{0.0, 0.05, 0.7, 30.0, 250.0, 1e6};
  std::size_t compared = 0;
  for (int trial = 0; trial < 400 && compared < 2 * thetas.size(); ++trial) {
    CAPTURE(trial);
    const PartialOrder order = (compared < thetas.size() ? generate_problem("chains", 20, 3, trial)
                                                         : generate_problem("noisy", 14, 16, trial))
                                   .evidence;
    const int items = order.size();
    const Model model = Model::mallows(items, thetas[compared % thetas.size()]).with_noise(0.2);
    const Relations relations(order);
    const SweepInput input{model, relations, unlimited};
    const auto program = make_program(input);
    if (!overtakes_early_items(program->plan) || program->tally.cost().seconds > 1e-3) continue;
    ++compared;

    const Gradient expected = run(model, selection_gradient(input));
    const Gradient found = run(model, insertion_gradient(input));
    CHECK(run(model, insertion_probability(input)) ==
          doctest::Approx(expected.log_probability).epsilon(1e-11));
    CHECK(found.slopes[0] == doctest::Approx(expected.slopes[0]).epsilon(1e-7));
    CHECK(found.wrong_reports == doctest::Approx(expected.wrong_reports).epsilon(1e-7));

    const auto log_weight = [&](const Job<std::vector<Ranking>>& job) {
      const Ranking best = run(model, job)[0];
      CHECK(obeys(best, order));
      return counts_under(order.reports(), ranks_of(best)).log_probability(model.noise()) -
             penalty(model, best);
    };
    CHECK(log_weight(insertion_draws(input, {.likeliest = true})) ==
          doctest::Approx(log_weight(selection_draws(input, {.likeliest = true}))).epsilon(1e-12));

    constexpr std::size_t count = 1000;
    Matrix seen(items, items);
    for (const Ranking& ranking : run(model, insertion_draws(input, {count, random.bits()})))
      for (int rank = 0; rank < items; ++rank) seen[ranking[rank]][rank] += 1.0 / count;
    CHECK(largest_difference(seen, run(model, selection_marginals(input, {identity(items)})).rank) <
          5 * std::sqrt(0.25 / count));
  }
  CHECK(compared == 2 * thetas.size());
}

}  // namespace
}  // namespace mallownet

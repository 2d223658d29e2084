#include <doctest/doctest.h>

#include <numbers>

#include "fixtures/random_problems.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "plan/census.hpp"
#include "ranking/magnitude.hpp"
#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/pick_tally.hpp"
#include "sweep/selection/selection.hpp"
#include "sweep/uniform.hpp"
#include "verify/enumerate.hpp"

// Each sweep by itself, on whole problems. The public calls would take the selection sweep for most of these.
namespace mallownet {
namespace {

using namespace brute_force;

template <class Answer>
Answer run(const Model& model, const Job<Answer>& job, double memory_bytes = 4e9) {
  return job.run(model, Budget({.memory_bytes = memory_bytes}));
}

double largest_difference(const Matrix& a, const Matrix& b) {
  REQUIRE(a.cells().size() == b.cells().size());
  double largest = 0;
  for (std::size_t i = 0; i < a.cells().size(); ++i) {
    const double difference = std::abs(a.cells()[i] - b.cells()[i]);
    largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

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

TEST_CASE("any split into outer and inner items gives the same total and the same picks") {
  Random random(6);
  for (int trial = 0; trial < 200; ++trial) {
    CAPTURE(trial);
    const int items = 2 + random.below(6);
    const Model model = random_model(items, random);
    const PartialOrder order = random_order(items, random, 5);
    std::vector<bool> is_inner(items);
    for (Item item = 0; item < items; ++item) is_inner[item] = random.below(4) < trial % 5;
    const Tiling tiling = split_lattice(Lattice(model, Relations(order), Lattice::Twins::apart), is_inner);
    const Budget budget;
    LatticeSweep<double> sweep({model, budget}, tiling);
    const double total = sweep.total();
    REQUIRE(sweep.log_probability(total) ==
            doctest::Approx(enumerated_log_probability(model, order)).epsilon(1e-12));

    REQUIRE(sweep.keep_all() == total);
    PickTally<double> tally(sweep, true);
    sweep.backward(1 / total, [&](int, int level, const auto& step, std::size_t batch, auto& kernel) {
      tally.add(level, step, batch, kernel);
    });
    const Marginals found = tally.finish();
    const Posterior expected = posterior(model, order);
    REQUIRE(largest_difference(found.rank, expected.rank) < 1e-12);
    REQUIRE(largest_difference(found.pairwise, expected.pairwise) < 1e-12);
  }
}

TEST_CASE("the sweeps agree on lattices that take tiles and threads, in every scalar") {
  for (int trial = 0; trial < 6; ++trial) {
    CAPTURE(trial);
    const Model model = Model::mallows(22, trial % 2 == 0 ? 0.2 : 40);
    const PartialOrder order = generate_problem("survey", 22, 9, trial).evidence;
    const Relations relations(order);
    const MarginalQuery some{{3, 12}};
    const Marginals found = run(model, selection_marginals({model, relations, unlimited}, some));
    const Marginals expected = run(model, insertion_marginals({model, relations, unlimited}, some));
    CHECK(largest_difference(found.rank, expected.rank) < 1e-10);
    CHECK(largest_difference(found.pairwise, expected.pairwise) < 1e-10);

    const auto best = [&](auto draws) {
      return run(model, draws({model, relations, unlimited}, {.likeliest = true}))[0];
    };
    CHECK(obeys(best(selection_draws), order));
    CHECK(penalty(model, best(selection_draws)) == doctest::Approx(penalty(model, best(insertion_draws))));

    constexpr std::size_t count = 1000;
    double ahead = 0;
    for (const Ranking& draw : run(model, selection_draws({model, relations, unlimited}, {count, 1}))) {
      REQUIRE(obeys(draw, order));
      ahead += ranks_of(draw)[3] < ranks_of(draw)[12];
    }
    CHECK(std::abs(ahead / count - expected.pairwise[0][1]) < 0.07);
    const ThreadLimit one(1);
    CHECK(
        std::ranges::equal(run(model, selection_marginals({model, relations, unlimited}, some)).rank.cells(),
                           found.rank.cells()));
  }
}

TEST_CASE("the census is near the number of ideals, and its samples are ideals") {
  for (const auto& [items, pairs] : {std::pair(24, 24), {50, 220}, {120, 2000}}) {
    const Problem problem = generate_problem("survey", items, pairs, 1);
    const Lattice lattice(problem.model, Relations(problem.evidence), Lattice::Twins::apart);
    double ideals = 0;
    for (const Level& level : lattice.all_levels()) ideals += static_cast<double>(level.size());
    const Census census = take_census(lattice, HUGE_VAL);
    CHECK(std::abs(std::log(census.ideals / ideals)) < 1);
    for (std::size_t at = 0; at < census.samples.size(); at += lattice.sets().words)
      lattice.sets().for_each(&census.samples[at], [&](int bit) {
        REQUIRE(lattice.is_unblocked(lattice.item(bit), &census.samples[at]));
      });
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

TEST_CASE("peeling agrees with enumeration, with the selection sweep, and with Euler's zigzag numbers") {
  const auto peeled = [](const PartialOrder& order) {
    return run(Model::mallows(order.size(), 0), uniform_probability(Relations(order)));
  };
  Random random(8);
  for (int trial = 0; trial < 200; ++trial) {
    const int items = 2 + random.below(6);
    const PartialOrder order = random_order(items, random, 5);
    REQUIRE(peeled(order) ==
            doctest::Approx(enumerated_log_probability(Model::mallows(items, 0), order)).epsilon(1e-12));
  }
  const Model model = Model::mallows(28, 0);
  for (int pairs = 20; pairs < 100; pairs += 8) {
    const PartialOrder order = generate_problem("survey", model.size(), pairs, 1).evidence;
    CHECK(peeled(order) ==
          doctest::Approx(run(model, selection_probability({model, Relations(order), unlimited})))
              .epsilon(1e-12));
  }

  // Of the n! rankings, 2 (2 / pi)^(n + 1) alternate, up to a relative 3^-n.
  std::vector<Chain> zigzag;
  for (Item item = 1; item < most_peeled_items; ++item)
    zigzag.push_back({{item - item % 2}, {item - 1 + item % 2}});
  CHECK(
      peeled(PartialOrder(most_peeled_items, zigzag)) ==
      doctest::Approx(std::log(2) + (most_peeled_items + 1) * std::log(2 / std::numbers::pi)).epsilon(1e-12));
}

TEST_CASE("peeling keeps to its memory, and its price is near what it needs") {
  const Problem problem = generate_problem("survey", 40, 60, 1);
  const Job<double> job = uniform_probability(Relations(problem.evidence));
  const Model uniform = Model::mallows(problem.model.size(), 0);
  const double by_selection =
      run(uniform, selection_probability({uniform, Relations(problem.evidence), unlimited}));
  CHECK(run(problem.model, job, job.cost.memory_bytes) == doctest::Approx(by_selection).epsilon(1e-12));
  CHECK_THROWS_AS(run(problem.model, job, job.cost.memory_bytes / 8), LimitError);
}

TEST_CASE("draws are the same when memory forces checkpoints") {
  const Model model = Model::mallows(60, 0.1);
  const Relations relations(PartialOrder(60, {{{30}, {0}}, {{31}, {1}}, {{59}, {29}}, {{58}, {28}}}));
  const auto job = insertion_draws({model, relations, unlimited}, {50, 7});
  for (const double times : {1, 2, 4})
    CHECK(run(model, job, times * job.cost.memory_bytes) == run(model, job));
  CHECK_THROWS_AS(run(model, job, job.cost.memory_bytes / 1000), LimitError);
}

TEST_CASE("the magnitude of a probability is guessed well enough to pick a scalar") {
  Random random(6);
  int close = 0;
  constexpr int trials = 200;
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    const int items = 10 + random.below(5);
    const Model model = steeper(random_model(items, random), 30);
    const Relations relations(random_order(items, random, 4));
    const double truth = run(model, selection_probability({model, relations, unlimited}));
    const Magnitude guess = MagnitudeGuess(relations).under(model, HUGE_VAL, HUGE_VAL);
    REQUIRE(guess.low < truth + 1e-6);
    close += guess.high > 1.1 * truth - 10;
  }
  CHECK(close > 0.9 * trials);
}

TEST_CASE("a sweep that needs the wide scalar is priced for it, and refused before any work") {
  const Relations relations(
      PartialOrder(60, {{{30}, {0}}, {{31}, {1}}, {{59}, {29}}, {{58}, {28}}, {{57}, {2}}}));
  const Model mild = Model::mallows(60, 0.1);
  const Model steep = Model::mallows(60, 20);
  const auto check = [&](const auto& make) {
    const auto narrow = make(mild);
    const auto wide = make(steep);
    CHECK(wide.cost.memory_bytes > 1.5 * narrow.cost.memory_bytes);
    CHECK(wide.cost.seconds > 2 * narrow.cost.seconds);
    int reports = 0;
    const Resources tight{.memory_bytes = narrow.cost.memory_bytes, .progress = [&](double) { ++reports; }};
    CHECK_THROWS_AS(narrow.run(steep, Budget(tight)), LimitError);
    CHECK(reports == 0);
  };
  check([&](const Model& model) { return insertion_probability({model, relations, unlimited}); });
  check([&](const Model& model) { return insertion_gradient({model, relations, unlimited}); });
  check([&](const Model& model) { return insertion_draws({model, relations, unlimited}, {}); });
  check([&](const Model& model) { return insertion_marginals({model, relations, unlimited}, {{5, 40}}); });

  // A pass in doubles first would report more work than was priced.
  const auto job = insertion_probability({steep, relations, unlimited});
  std::atomic<double> done = 0;
  const Resources watched{.memory_bytes = job.cost.memory_bytes,
                          .progress = [&](double share) { done = share; }};
  CHECK(job.run(steep, Budget(watched, 2 * job.cost.seconds)) < -1000);
  CHECK(done <= 0.5);
}

}  // namespace
}  // namespace mallownet

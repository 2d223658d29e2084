// How the selection sweep counts and splits its lattice.
#include <doctest/doctest.h>

#include "mallownet/generate.hpp"
#include "plan/census.hpp"
#include "sweep/run_job.hpp"
#include "sweep/selection/pick_tally.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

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

}  // namespace
}  // namespace mallownet

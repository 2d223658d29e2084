// The choice between doubles and the wide scalar.
#include <doctest/doctest.h>

#include "mallownet/error.hpp"
#include "ranking/magnitude.hpp"
#include "sweep/run_job.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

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

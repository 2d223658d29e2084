// The method for the uniform distribution.
#include <doctest/doctest.h>

#include <numbers>

#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "sweep/run_job.hpp"
#include "sweep/uniform.hpp"
#include "verify/enumerate.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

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

}  // namespace
}  // namespace mallownet

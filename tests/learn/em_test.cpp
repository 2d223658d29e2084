#include <doctest/doctest.h>

#include "learn/direct/search.hpp"
#include "learn/em/steps.hpp"
#include "learn/surveys.hpp"
#include "mallownet/error.hpp"
#include "mallownet/fit.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using namespace mallownet::surveys;
using doctest::Approx;

namespace {

constexpr Family families[] = {Family::mallows, Family::generalized_mallows, Family::tree};

Dataset pairwise_survey(int items, int voters, Random& random) {
  const Model truth = random_tree(items, random, [&] { return 0.2 + 0.6 * random.uniform(); });
  return ask(truth, shuffled(items, random), voters, random, subsets(3, 2));
}

}  // namespace

// The fit refuses a step that loses, so this takes the bare steps.
TEST_CASE("no EM step lowers the enumerated likelihood") {
  Random random(1);
  for (const Family family : families) {
    const Dataset data = pairwise_survey(5, 30, random);
    const DistinctRows rows(data);
    Candidate current{shuffled(5, random), as_family(Model::mallows(5, 0.3), family)};
    std::vector values{enumerated_log_likelihood(current.model, current.order, data)};
    for (int step = 0; step < 10; ++step) {
      const Objective completed(expect(rows, current, 1e9, 1).statistics);
      current = search_structure(completed, current, {.family = family, .limit = {1, 1e9}}, Budget()).best;
      values.push_back(enumerated_log_likelihood(current.model, current.order, data));
    }
    CHECK(std::ranges::is_sorted(values));
    CHECK(values.back() > values.front() + 1);
  }
}

TEST_CASE("an E step by draws is close to the exact one") {
  Random random(2);
  const int m = 40;
  const Candidate current{identity(m), Model::mallows(m, 0.1)};
  Dataset data = ask(current.model, current.order, 1, random, subsets(2, 4));
  data.rows.push_back({PartialOrder(m), 199});
  const DistinctRows rows(data);
  const Expectation exact = expect(rows, current, 1e9, 1);
  const Expectation drawn = expect(rows, current, 0, 1);
  CHECK(exact.sampled_rows == 0);
  CHECK(drawn.sampled_rows == 1);
  for (Item a = 0; a < m; ++a)
    for (Item b = 0; b < m; ++b)
      REQUIRE(std::abs(drawn.statistics.beats[a][b] - exact.statistics.beats[a][b]) < 0.1);
}

TEST_CASE("EM ends on a peak of the enumerated likelihood, and wider families end higher") {
  Random random(3);
  const Dataset data = pairwise_survey(5, 80, random);
  double mallows = 0;
  for (const Family family : families) {
    const Fit result = fit(data, {.family = family});
    const Ranking order = order_of(result.model.names());
    CHECK(result.outcome == FitOutcome::converged);
    CHECK(result.em->trace.back() == result.log_likelihood);
    CHECK(result.log_likelihood ==
          Approx(enumerated_log_likelihood(result.model, order, data)).epsilon(1e-11));
    for (std::size_t t = 0; t < result.parameters.size(); ++t)
      for (const double factor : {0.98, 1.02}) {
        std::vector<double> thetas = result.model.thetas();
        thetas[t] *= factor;
        CHECK(enumerated_log_likelihood(result.model.with_thetas(thetas), order, data) <
              result.log_likelihood + 1e-5);
      }
    if (family == Family::mallows) mallows = result.log_likelihood;
    CHECK(result.log_likelihood >= mallows);
  }
}

TEST_CASE("EM finds the best Mallows centre of all") {
  Random random(4);
  const Dataset data = pairwise_survey(4, 40, random);
  const double found = fit(data).log_likelihood;
  Ranking order = identity(4);
  do {
    for (int tenths = 1; tenths < 15; ++tenths)
      REQUIRE(enumerated_log_likelihood(Model::mallows(4, tenths / 10.0), order, data) < found + 1e-9);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("on partial rankings EM agrees with the direct method, standard errors included") {
  Random random(5);
  const Model truth = random_tree(5, random, [&] { return 0.4 + random.uniform(); });
  const Dataset data = ask(truth, shuffled(5, random), 400, random, ratings);
  for (const Family family : families) {
    const Fit direct = fit(data, {.family = family});
    const Fit em = fit(data, {.family = family, .method = FitMethod::em});
    REQUIRE(em.em);
    CHECK(em.model.names() == direct.model.names());
    CHECK(em.log_likelihood == Approx(direct.log_likelihood).epsilon(1e-7));
    for (std::size_t t = 0; t < em.parameters.size(); ++t)
      CHECK(em.parameters[t].standard_error == Approx(direct.parameters[t].standard_error).epsilon(1e-3));
  }
}

TEST_CASE("EM says what the data leave open") {
  const Dataset unanimous = of_rows(4, {{{{2}, {0}}}, {{{0}, {1}}}});
  for (const Family family : families) {
    const Fit result = fit(unanimous, {.family = family});
    CHECK(result.log_likelihood > -1e-6);
    REQUIRE(result.never_compared.size() == 1);
    CHECK(result.model.names()[result.never_compared.front()] == "3");
    for (const Parameter& parameter : result.parameters)
      CHECK(parameter.status != Parameter::Status::interior);
  }
  CHECK_THROWS_AS(fit(unanimous, {.method = FitMethod::direct}), InputError);
}

TEST_CASE("EM gives one result on any number of threads") {
  Random random(6);
  const Dataset data = pairwise_survey(7, 40, random);
  const FitOptions options{.time_limit = 1e4};
  const Fit parallel = fit(data, options);
  const ThreadLimit one(1);
  CHECK(fit(data, options).em->trace == parallel.em->trace);
}

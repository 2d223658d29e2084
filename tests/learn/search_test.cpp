#include <doctest/doctest.h>

#include "learn/search/surrogate.hpp"
#include "learn/search/true_likelihood.hpp"
#include "learn/surveys.hpp"
#include "mallownet/error.hpp"
#include "mallownet/fit.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using namespace mallownet::surveys;
using doctest::Approx;

namespace {

Dataset pairwise_survey(int items, int voters, Random& random) {
  const Model truth = random_tree(items, random, [&] { return 0.2 + 0.6 * random.uniform(); });
  return ask(truth, shuffled(items, random), voters, random, subsets(3, 2));
}

}  // namespace

TEST_CASE("the surrogate is close to the exact likelihood of subsets, and its gradient is its own") {
  Random random(1);
  const int m = 30;
  const Budget budget;
  for (const Family family : families) {
    const Model tree = random_tree(m, random, [&] { return 0.1 + 0.15 * random.uniform(); });
    const Model model = family == Family::tree      ? tree
                        : family == Family::mallows ? Model::mallows(m, 0.2)
                                                    : Model::generalized_mallows(tree.thetas());
    const Dataset data = ask(model, identity(m), 200, random, subsets(1, 4));
    const TrainingData training(data, true, budget);
    const FitOptions options;
    Surrogate surrogate(training, options, Clock(budget, HUGE_VAL));
    const auto evaluate = surrogate.criterion({{{identity(m), model}}}, training.rows.voters).evaluate;
    const Evaluation evaluation = evaluate({{{identity(m), model}}});
    CHECK(evaluation.value == Approx(score(model, data).log_likelihood).epsilon(0.01));
    for (std::size_t t = 0; t < model.thetas().size(); t += 7) {
      std::vector<double> thetas = model.thetas();
      thetas[t] += 1e-6;
      const double moved = evaluate({{{identity(m), model.with_thetas(thetas)}}}).value;
      CHECK((moved - evaluation.value) / 1e-6 == Approx(evaluation.gradient[t]).epsilon(0.01));
    }
  }
}

TEST_CASE("on sparse rows the fit beats the model that they came from, and lies near it" *
          doctest::test_suite("long")) {
  Random random(2);
  const int m = 50;
  const Ranking order = shuffled(m, random);
  const Model truth = Model::mallows(m, 0.12);
  for (const int size : {2, 5}) {
    const Dataset data = ask(truth, order, 6000 / size / size, random, subsets(1, size));
    const Fit result = fit(data, {.time_limit = 100, .shrink = Shrink::no});
    CHECK(result.outcome == FitOutcome::converged);
    CHECK(result.log_likelihood > score(truth.with_names(data.names.of(order)), data).log_likelihood + 10);
    CHECK(result.log_likelihood == Approx(score(result.model, data).log_likelihood).epsilon(1e-11));
    CHECK(std::abs(result.parameters[0].value - 0.12) < 0.025);
  }
}

TEST_CASE("on sparse games the default fit is shrunk, and predicts new ones better than a coin") {
  Random random(10);
  std::vector<double> skills(100);
  for (double& skill : skills) skill = random.normal();
  const Dataset played = league(skills, 300, random);
  const Dataset next = league(skills, 3000, random);
  const auto per_game = [&](const Fit& result) { return score(result.model, next).log_likelihood / 3000; };
  const Fit shrunk = fit(played);
  REQUIRE(shrunk.shrinkage);
  CHECK(says(shrunk, "towards the middle"));
  CHECK(shrunk.log_likelihood == Approx(score(shrunk.model, played).log_likelihood).epsilon(1e-11));
  CHECK(per_game(shrunk) > std::log(0.5) + 0.03);

  const Fit likeliest = fit(played, {.shrink = Shrink::no});
  CHECK_FALSE(likeliest.shrinkage);
  CHECK(likeliest.log_likelihood > shrunk.log_likelihood);
  CHECK(per_game(likeliest) < per_game(shrunk) - 0.05);
  CHECK_FALSE(fit(played, {.reference = identity(100)}).shrinkage);
  CHECK(fit(played, {.holdout = 0.2}).held_out->log_likelihood > 60 * std::log(0.5) - 3);
}

TEST_CASE("a few games among many players never make a confident model") {
  Random random(11);
  for (int trial = 0; trial < 10; ++trial) {
    const std::vector<double> equal_skills(30);
    const Fit result = fit(league(equal_skills, 30, random));
    CHECK(score(result.model, league(equal_skills, 500, random)).log_likelihood / 500 > -0.9);
  }
}

TEST_CASE("dense data keep maximum likelihood, unless shrinkage is asked for") {
  Random random(12);
  const Dataset pairs = ask(Model::mallows(6, 0.6), identity(6), 2000, random, subsets(1, 2));
  const Dataset ballots = ask(Model::mallows(6, 0.6), identity(6), 300, random, top(3));
  for (const Dataset* data : {&pairs, &ballots}) {
    const Fit likeliest = fit(*data);
    const Fit shrunk = fit(*data, {.bootstrap = 5, .shrink = Shrink::yes});
    CHECK_FALSE(likeliest.shrinkage);
    CHECK(shrunk.shrinkage);
    CHECK(shrunk.resamples == 5);
    CHECK(shrunk.parameters[0].value == Approx(likeliest.parameters[0].value).epsilon(0.07));
  }
  CHECK_THROWS_AS(fit(pairs, {.clusters = 2, .shrink = Shrink::yes}), InputError);
}

TEST_CASE("a likelihood from a sample of the rows covers the exact one at about its rate") {
  Random random(13);
  const Mixture truth{{{identity(8), Model::mallows(8, 0.5)}}};
  const Dataset data = ask(truth.clusters[0].model, identity(8), 150, random, subsets(2, 2));
  const double exact = score(truth.clusters[0].model.with_names(data.names), data).log_likelihood;
  const Budget budget;
  const TrainingData training(data, true, budget);
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const FitOptions options{.seed = seed};
    TrueLikelihood likelihood(training, options, Clock(budget, HUGE_VAL));
    const Score total = likelihood.total(truth, likelihood.price(truth, HUGE_VAL) / 3, budget);
    REQUIRE(total.standard_error > 0);
    covered += std::abs(total.log_likelihood - exact) < 2 * total.standard_error;
  }
  CHECK(covered >= 25);
}

TEST_CASE("a fit whose likelihood would take longer than the time limit is refused" *
          doctest::test_suite("long")) {
  Random random(14);
  const Dataset data = ask(Model::mallows(100, 0.05), identity(100), 4000, random, subsets(1, 11));
  CHECK_THROWS_WITH_AS(fit(data, {.time_limit = 1}), doctest::Contains("survey"), LimitError);
}

TEST_CASE("a refused fit points to an estimate only if that would help") {
  const auto advises = [](const Dataset& data, const FitOptions& options, const Resources& resources) {
    try {
      fit(data, options, resources);
    } catch (const LimitError& error) {
      return error.has_estimate;
    }
    FAIL("the fit was not refused under ", resources.memory_bytes, " bytes");
    return false;
  };
  Random random(15);
  const Model model = Model::mallows(60, 0.1);
  const Dataset long_rows = ask(model, identity(60), 3, random, subsets(6, 8));
  CHECK(advises(long_rows, {}, {.memory_bytes = 1e8, .seconds = 1}));
  // The estimator does not fit in this memory either.
  CHECK(!advises(long_rows, {}, {.memory_bytes = 2e4}));
  // Partial rankings are never estimated. Here the counts of pairs do not fit, and then the table of signs.
  const Dataset ballots = ask(model, identity(60), 200, random, top(5));
  CHECK(!advises(ballots, {}, {.memory_bytes = 1e4}));
  CHECK(!advises(ballots, {.clusters = 2}, {.memory_bytes = 2e5}));
}

TEST_CASE("a theta near 0 comes with a note that the structure is open") {
  Random random(4);
  const auto is_open = [&](const std::vector<double>& thetas) {
    const Dataset data = ask(Model::generalized_mallows(thetas), identity(5), 2000, random, top(4));
    return says(fit(data, {.family = Family::generalized_mallows}), "do not settle the structure");
  };
  CHECK(is_open({1, 0.8, 0, 0.7}));
  CHECK_FALSE(is_open({1, 0.8, 0.9, 0.7}));
}

TEST_CASE("rows out of exact reach are fitted on request, and the likelihood is labelled" *
          doctest::test_suite("long")) {
  Random random(7);
  const int m = 70;
  const Model truth = Model::mallows(m, 0.15);
  const Dataset data = ask(truth, identity(m), 5, random, subsets(1, 40));
  const Resources little{.memory_bytes = 1e8, .seconds = 1};
  CHECK_THROWS_AS(fit(data, {}, little), LimitError);
  const EstimateOptions quick{.effort = 0.05};
  const Fit result = fit(data, {.approximate = quick, .shrink = Shrink::no}, little);
  CHECK(result.search->estimated_rows > 0);
  const Score again = score(result.model, data, {EstimateOptions{.seed = 2, .effort = 0.05}});
  CHECK(std::abs(result.log_likelihood - again.log_likelihood) <
        5 * std::hypot(result.standard_error, again.standard_error));
  CHECK(result.log_likelihood > score(truth.with_names(data.names), data, {quick}).log_likelihood);
}

TEST_CASE("a family that is out of reach is not reported as fitted") {
  Random random(8);
  const Dataset data = ask(Model::mallows(60, 0.1), identity(60), 6, random, subsets(1, 12));
  const Fit result = fit(data, {.family = Family::tree, .time_limit = 1e-9});
  CHECK(result.model.family() == Family::mallows);
  CHECK(result.parameters.size() == 1);
  CHECK(result.bic == Approx(std::log(6) - 2 * result.log_likelihood));
  CHECK(result.outcome == FitOutcome::out_of_time);
  CHECK(says(result, "no recursive inversion model"));
}

TEST_CASE("a fit goes on from its start, and never ends below it") {
  Random random(9);
  const Dataset data = pairwise_survey(6, 50, random);
  const Fit start = fit(data, {.family = Family::generalized_mallows});
  for (const double limit : {1e-9, 60.0})
    CHECK(fit(data, {.family = Family::tree, .time_limit = limit, .start = start.model}).log_likelihood >=
          start.log_likelihood - 1e-9);
}

TEST_CASE("the search ends on a peak of the enumerated likelihood, and wider families end higher") {
  Random random(3);
  const Dataset data = pairwise_survey(5, 80, random);
  double narrower = -HUGE_VAL;
  for (const Family family : families) {
    const Fit result = fit(data, {.family = family, .shrink = Shrink::no});
    const Ranking order = order_of(result.model.names());
    CHECK(result.outcome == FitOutcome::converged);
    CHECK(result.search->trace.back() == result.log_likelihood);
    CHECK(result.log_likelihood ==
          Approx(enumerated_log_likelihood(result.model, order, data)).epsilon(1e-11));
    for (std::size_t t = 0; t < result.parameters.size(); ++t)
      for (const double factor : {0.98, 1.02}) {
        std::vector<double> thetas = result.model.thetas();
        thetas[t] *= factor;
        CHECK(enumerated_log_likelihood(result.model.with_thetas(thetas), order, data) <
              result.log_likelihood + 1e-5);
      }
    CHECK(result.log_likelihood >= std::exchange(narrower, result.log_likelihood));
  }
}

TEST_CASE("the search finds the best Mallows centre of all") {
  Random random(4);
  const Dataset data = pairwise_survey(4, 40, random);
  const double found = fit(data, {.shrink = Shrink::no}).log_likelihood;
  Ranking order = identity(4);
  do {
    for (int tenths = 1; tenths < 15; ++tenths)
      REQUIRE(enumerated_log_likelihood(Model::mallows(4, tenths / 10.0), order, data) < found + 1e-9);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("on partial rankings the search agrees with the direct method, standard errors included") {
  Random random(5);
  const Model truth = random_tree(5, random, [&] { return 0.4 + random.uniform(); });
  const Dataset data = ask(truth, shuffled(5, random), 400, random, ratings);
  for (const Family family : families) {
    const Fit direct = fit(data, {.family = family});
    const Fit found = fit(data, {.family = family, .method = FitMethod::search});
    REQUIRE(found.search);
    CHECK(found.model.names() == direct.model.names());
    CHECK(found.log_likelihood == Approx(direct.log_likelihood).epsilon(1e-7));
    for (std::size_t t = 0; t < found.parameters.size(); ++t)
      CHECK(found.parameters[t].standard_error == Approx(direct.parameters[t].standard_error).epsilon(1e-3));
  }
}

TEST_CASE("the search says what the data leave open") {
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

TEST_CASE("parts that nothing joins, and items that only win or lose, are named") {
  const Dataset data =
      of_rows(6, {{{{0}, {1}}}, {{{1}, {2}}}, {{{2}, {1}}}, {{{3}, {4}}}, {{{4}, {3}}}, {{{4}, {5}}}});
  for (const Family family : families) {
    const Fit result = fit(data, {.family = family});
    CHECK(std::isfinite(result.log_likelihood));
    CHECK(result.parts.size() == 2);
    CHECK(result.model.names().of(result.only_win) == std::vector<std::string>{"0"});
    CHECK(result.model.names().of(result.only_lose) == std::vector<std::string>{"5"});
    CHECK(says(result, "2 parts"));
  }
}

TEST_CASE("the search gives one result on any number of threads") {
  Random random(6);
  const Dataset data = pairwise_survey(7, 40, random);
  const FitOptions options{.family = Family::tree, .time_limit = 1e3};
  const Fit parallel = fit(data, options);
  const ThreadLimit one(1);
  CHECK(fit(data, options).search->trace == parallel.search->trace);
}

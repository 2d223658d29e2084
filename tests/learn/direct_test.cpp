#include <doctest/doctest.h>

#include "learn/direct/search.hpp"
#include "learn/direct/steps.hpp"
#include "learn/surveys.hpp"
#include "mallownet/error.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/score.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using namespace mallownet::surveys;
using doctest::Approx;
using enum Parameter::Status;

namespace {

Dataset noisy_ratings(int items, int voters, Random& random) {
  const Model truth = random_tree(items, random, [&] { return 0.5 * random.uniform(); });
  return ask(truth, shuffled(items, random), voters, random, ratings);
}

double rescored(const Fit& result, const Dataset& data) { return score(result.model, data).log_likelihood; }

// Every tree over the items first..last, as its nodes from left to right.
std::vector<std::vector<Model::Node>> all_shapes(Item first, Item last) {
  if (first == last) return {{}};
  std::vector<std::vector<Model::Node>> shapes;
  for (Item k = first; k < last; ++k)
    for (const auto& left : all_shapes(first, k))
      for (const auto& right : all_shapes(k + 1, last)) {
        shapes.push_back(left);
        shapes.back().push_back({first, last, 0});
        shapes.back().insert(shapes.back().end(), right.begin(), right.end());
      }
  return shapes;
}

}  // namespace

TEST_CASE("each fitted theta is the peak of the enumerated likelihood, whose curvature gives its error") {
  Random random(1);
  for (int trial = 0; trial < 9; ++trial) {
    const Dataset data = noisy_ratings(4, 25, random);
    const Fit free = fit(data, {.family = families[trial % 3]});
    // The error of a Mallows theta is the curvature's alone only if the order is given.
    const Fit result = free.model.family() == Family::mallows
                           ? fit(data, {.reference = order_of(free.model.names())})
                           : free;
    CHECK(result.log_likelihood == Approx(free.log_likelihood).epsilon(1e-12));
    const auto value_with = [&](std::size_t t, double theta) {
      std::vector<double> thetas = result.model.thetas();
      thetas[t] = theta;
      return enumerated_log_likelihood(result.model.with_thetas(thetas), order_of(result.model.names()),
                                       data);
    };
    for (std::size_t t = 0; t < result.parameters.size(); ++t) {
      const auto [theta, error, status] = result.parameters[t];
      REQUIRE(value_with(t, theta) == Approx(result.log_likelihood).epsilon(1e-12));
      for (const double other : {0.0, 0.1, 0.5, 1.5, 3.0, 8.0, 0.999 * theta, std::min(1.001 * theta, 20.0)})
        CHECK(value_with(t, other) <= result.log_likelihood + 1e-10);
      if (status != interior) continue;
      const double curvature =
          2 * result.log_likelihood - value_with(t, 0.99 * theta) - value_with(t, 1.01 * theta);
      CHECK(error == Approx(0.01 * theta / std::sqrt(curvature)).epsilon(1e-3));
    }
    CHECK(result.bic == Approx(result.parameters.size() * std::log(25) - 2 * result.log_likelihood));
  }
}

TEST_CASE("the optimum is the best of every order and every shape") {
  Random random(2);
  const int m = 5;
  for (int trial = 0; trial < 4; ++trial) {
    const Dataset data = noisy_ratings(m, 4 + 10 * trial, random);
    const Objective objective(reduce(data));
    double best[] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    Ranking order = identity(m);
    do {
      double best_shape = -HUGE_VAL;
      for (const auto& nodes : all_shapes(0, m - 1))
        best_shape =
            std::max(best_shape, fit_parameters(objective, order, Model::tree(nodes)).log_likelihood);
      REQUIRE(struct_by_dp(objective, order).log_likelihood == Approx(best_shape).epsilon(1e-9));
      for (int f = 0; f < 2; ++f) {
        const Model shape = as_family(Model::mallows(m, 0), families[f]);
        best[f] = std::max(best[f], fit_parameters(objective, order, shape).log_likelihood);
      }
      best[2] = std::max(best[2], best_shape);
    } while (std::ranges::next_permutation(order).found);
    for (int f = 0; f < 3; ++f) {
      const Fit result = fit(data, {.family = families[f]});
      CHECK(result.outcome == FitOutcome::optimal);
      CHECK(result.log_likelihood == Approx(best[f]).epsilon(1e-9));
    }
  }
}

TEST_CASE("a narrowed StructByDP that swaps children reports its tree's true likelihood") {
  Random random(3);
  const Dataset data = noisy_ratings(25, 40, random);
  const Objective objective(reduce(data));
  for (const int widest : {1, 4, 24, 25}) {
    const Candidate tree =
        struct_by_dp(objective, shuffled(25, random), {.may_swap = true, .widest = widest});
    CHECK(
        tree.log_likelihood ==
        Approx(score(tree.model.with_names(data.names.of(tree.order)), data).log_likelihood).epsilon(1e-11));
  }
}

TEST_CASE("SASearch finds the optimum where memory forbids proving it") {
  Random random(4);
  const int m = 12;
  const Dataset data = ask(Model::mallows(m, 0), identity(m), 21, random, top(9));
  const Objective objective(reduce(data));
  for (const Family family : families) {
    const Candidate start{identity(m), as_family(Model::mallows(m, 0), family)};
    const double memory = family == Family::mallows ? 1 : 1e6;
    const SearchResult found =
        search_structure(objective, start, {.family = family, .limit = {60, memory}}, Budget());
    CHECK(found.outcome == FitOutcome::converged);
    CHECK(found.best.log_likelihood == Approx(fit(data, {.family = family}).log_likelihood).epsilon(1e-9));
  }
}

TEST_CASE("on 5,000 top-15 lists from a planted 30-item tree, the fit is at least as likely as the truth" *
          doctest::test_suite("long")) {
  Random random(5);
  const Model truth = random_tree(30, random, [&] { return 0.1 + random.uniform(); });
  const Ranking order = shuffled(30, random);
  const Dataset data = ask(truth, order, 5000, random, top(15));
  // A short search with no clock, so that a slow machine finds the same tree.
  const Objective objective(reduce(data));
  const Candidate start{borda_order(objective.beats()), as_family(Model::mallows(30, 0), Family::tree)};
  const Candidate found =
      search_structure(objective, start, {.family = Family::tree, .limit = {0.5, 1e9}}, Budget()).best;
  CHECK(score(found.model.with_names(data.names.of(found.order)), data).log_likelihood >=
        score(truth.with_names(data.names.of(order)), data).log_likelihood);
}

TEST_CASE("a search gives one result for a seed on any number of threads") {
  Random random(6);
  const Dataset data = noisy_ratings(28, 12, random);
  const Objective objective(reduce(data));
  for (const Family family : families) {
    const Candidate start{identity(28), as_family(Model::mallows(28, 0), family)};
    const auto search = [&] {
      return search_structure(objective, start, {.family = family, .limit = {0.1, 1e8}}, Budget()).best;
    };
    const Candidate parallel = search();
    const ThreadLimit one(1);
    CHECK(search().order == parallel.order);
    CHECK(search().model.thetas() == parallel.model.thetas());
  }
}

TEST_CASE("a fixed structure is kept") {
  Random random(7);
  const Dataset data = noisy_ratings(7, 50, random);
  const Ranking order = shuffled(7, random);
  for (const Family family : families)
    CHECK(order_of(fit(data, {.family = family, .reference = order}).model.names()) == order);
  const Model shape = random_tree(7, random, [] { return 1; });
  const Fit result = fit(data, {.family = Family::tree, .reference = order, .shape = shape});
  CHECK(format_tree(result.model.with_thetas(shape.thetas())) ==
        format_tree(shape.with_names(data.names.of(order))));
  CHECK(result.log_likelihood == Approx(rescored(result, data)).epsilon(1e-11));
  // A shape with names needs no reference, and cannot go with another.
  CHECK(format_tree(fit(data, {.family = Family::tree, .shape = result.model}).model) ==
        format_tree(result.model));
  CHECK_THROWS_AS(fit(data, {.family = Family::tree, .reference = identity(7), .shape = result.model}),
                  std::invalid_argument);
}

TEST_CASE("degenerate data give a finite model that reads back, and say why") {
  for (const Family family : families) {
    const Fit unanimous = fit(of_rows(3, {{{{2}, {0}, {1}}}}), {.family = family});
    CHECK(order_of(unanimous.model.names()) == Ranking{2, 0, 1});
    for (const Parameter& parameter : unanimous.parameters) CHECK(parameter.status == at_maximum);
    CHECK(parse_problem(format_problem(unanimous.model)).model.thetas() == unanimous.model.thetas());

    const Fit split = fit(of_rows(2, {{{{0}, {1}}}, {{{1}, {0}}}}), {.family = family});
    CHECK(split.parameters.front().status == at_zero);
    CHECK(split.log_likelihood == Approx(-2 * std::log(2)));

    const Fit silent = fit(of_rows(3, {{}}), {.family = family});
    CHECK(silent.parameters.front().status == unidentified);
    CHECK(silent.never_compared.size() == 3);
  }
  const Dataset two_unranked = of_rows(4, {{{{0}, {1}, {2, 3}}}, {{{0}, {1}, {2, 3}}}, {{{1}, {0}, {2, 3}}}});
  CHECK(fit(two_unranked, {.family = Family::tree}).parameters.back().status == unidentified);
  CHECK(fit(two_unranked).interchangeable == std::vector{std::pair(2, 3)});
  CHECK_THROWS_AS(fit(of_rows(3, {})), InputError);
}

TEST_CASE("with no time, a fit returns its start and says so") {
  Random random(8);
  const Dataset data = noisy_ratings(20, 30, random);
  for (const FitMethod method : {FitMethod::direct, FitMethod::search}) {
    const Fit result = fit(data, {.family = Family::tree, .method = method, .time_limit = 0});
    CHECK(result.outcome == FitOutcome::out_of_time);
    CHECK(result.model.family() == (method == FitMethod::direct ? Family::tree : Family::mallows));
    CHECK(result.log_likelihood == Approx(rescored(result, data)).epsilon(1e-11));
  }
}

TEST_CASE("held-out voters are scored and not fitted to") {
  Random random(9);
  Dataset data = noisy_ratings(6, 50, random);
  data.rows[0].count = 4'000'000'001;
  data.rows[1].count = 999'999'951;
  const Fit result = fit(data, {.holdout = 0.25});
  CHECK(result.held_out->observations == 1'250'000'000);
  CHECK(result.observations == 3'750'000'000);
  CHECK(result.log_likelihood + result.held_out->log_likelihood ==
        Approx(rescored(result, data)).epsilon(1e-11));
  CHECK(result.log_likelihood == Approx(3 * result.held_out->log_likelihood).epsilon(1e-3));
  CHECK_THROWS_AS(fit(of_rows(2, {{{{0}, {1}}}}), {.holdout = 0.2}), InputError);
}

#include <doctest/doctest.h>

#include <numeric>

#include "learn/methods.hpp"
#include "learn/surveys.hpp"
#include "support/text.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using namespace mallownet::surveys;
using doctest::Approx;

TEST_CASE("theta has no error where the fitted order would bias it by as much") {
  Random random(11);
  const Model truth = Model::mallows(60, 0.08);
  const Ranking order = brute_force::identity(truth.size());
  const Dataset games = ask(truth, order, 900, random, subsets(1, 2));

  const Fit found = fit(games, {.shrink = Shrink::no});
  const Fit given = fit(games, {.reference = order});
  CHECK(found.parameters[0].value > 0.08 + 2 * given.parameters[0].standard_error);
  CHECK(std::isnan(found.parameters[0].standard_error));
  CHECK(joined(caveats(found), "; ").find("too few to settle the order") != std::string::npos);
  CHECK(std::abs(given.parameters[0].value - 0.08) < 2 * given.parameters[0].standard_error);

  // Under a large theta, a few complete rankings settle the order of many items.
  const Dataset rankings = ask(Model::mallows(60, 1), order, 20, random, top(60));
  CHECK(fit(rankings).parameters[0].standard_error > 0);
}

TEST_CASE("a resample is multinomial, for small, large and fractional counts") {
  Random random(1);
  const std::vector<double> counts{1, 3, 1000, 0.5, 995};
  const int draws = 4000;
  std::vector<double> mean(counts.size());
  std::vector<double> variance(counts.size());
  for (int draw = 0; draw < draws; ++draw) {
    const std::vector<double> drawn = resample(counts, random);
    REQUIRE(std::reduce(drawn.begin(), drawn.end()) + drawn[3] == 2000);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      mean[i] += drawn[i] / draws;
      variance[i] += std::pow(drawn[i] - counts[i], 2) / draws;
    }
  }
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double voters = std::ceil(counts[i]);
    const double expected = voters * (1 - voters / 2000) * std::pow(counts[i] / voters, 2);
    CHECK(std::abs(mean[i] - counts[i]) < 4 * std::sqrt(expected / draws));
    CHECK(variance[i] / expected == Approx(1).epsilon(0.06));
  }
}

TEST_CASE("rank intervals and theta's errors cover the truth at about their rate" *
          doctest::test_suite("long")) {
  Random random(2);
  const auto complete = coverage(Model::mallows(10, 0.2), 60, top(10), 60, 79, random);
  const auto paired = coverage(Model::mallows(10, 0.25), 500, subsets(1, 2), 30, 39, random);
  for (const auto& [ranks, theta] : {complete, paired}) {
    CHECK(ranks > 0.92);
    CHECK(ranks < 0.999);
    CHECK(theta > 0.88);
  }
}

TEST_CASE(
    "under a wider family, the errors cover the thetas that endless data would give the fitted structure" *
    doctest::test_suite("long")) {
  Random random(5);
  const int m = 7;
  for (const Family family : {Family::generalized_mallows, Family::tree}) {
    double covered = 0;
    double errors = 0;
    for (int survey = 0; survey < 30; ++survey) {
      const Model truth = random_tree(m, random, [&] { return 0.4 * random.uniform(); });
      const Fit found = fit(ask(truth, identity(m), 200, random, top(m - 1)), {.family = family});
      const Dataset many = ask(truth, identity(m), 10'000, random, top(m - 1));
      FitOptions kept{.family = family, .reference = order_of(found.model.names())};
      if (family == Family::tree) kept.shape = found.model;
      const Fit limit = fit(many, kept);
      for (std::size_t k = 0; k < found.parameters.size(); ++k) {
        const auto [theta, error, status] = found.parameters[k];
        errors += status == Parameter::Status::interior;
        covered += std::abs(theta - limit.parameters[k].value) < 2 * error;
      }
    }
    CHECK(covered / errors > 0.88);
  }
}

TEST_CASE("an item that nobody compares could be anywhere") {
  Random random(3);
  Dataset data = ask(Model::mallows(6, 1), identity(6), 300, random, subsets(1, 2));
  std::erase_if(data.rows, [](const Row& row) { return items_named_by(row.order).back() == 5; });
  const Fit result = fit(data, {.bootstrap = 99});
  const RankInterval interval = result.rank_intervals[result.model.names().at("5")];
  CHECK(interval.low == 0);
  CHECK(interval.high == 5);
}

TEST_CASE("the error of a held-out difference is that of the voters' own differences") {
  Random random(4);
  const Model truth = Model::generalized_mallows(std::vector{0.1, 1.5, 0.2, 1.0});
  const Dataset data = ask(truth, identity(5), 400, random, top(3));
  const ModelComparison comparison = compare_families(data, {.holdout = 0.25});
  const ModelComparison::Entry& best = comparison.entries[comparison.best];
  REQUIRE(comparison.best > 0);

  double sum = 0;
  double squares = 0;
  for (const Row& row : hold_out(data, 0.25, 1).held_out.rows) {
    const Dataset alone{"one", data.names, {row}};
    const auto value = [&](const Fit& rival) {
      return enumerated_log_likelihood(rival.model, order_of(rival.model.names()), alone);
    };
    const double difference = value(comparison.entries[0].fit) - value(best.fit);
    sum += difference;
    squares += difference * difference;
  }
  CHECK(comparison.entries[0].difference == Approx(sum));
  CHECK(comparison.entries[0].standard_error == Approx(std::sqrt((squares - sum * sum / 100) * 100 / 99)));
}

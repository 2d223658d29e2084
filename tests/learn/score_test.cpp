#include "mallownet/score.hpp"

#include <doctest/doctest.h>

#include <atomic>

#include "learn/rows.hpp"
#include "learn/surveys.hpp"
#include "mallownet/error.hpp"
#include "mallownet/fit.hpp"
#include "work/parallel.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using doctest::Approx;

TEST_CASE("score equals enumeration, row by row and with counts") {
  Random random(1);
  const Model model = random_tree(6, random, [&] { return random.uniform(); });
  Dataset data = surveys::ask(model, identity(6), 60, random, [](const Ranking& ranking, Random& own) {
    return own.below(2) == 0 ? surveys::ratings(ranking, own)
                             : surveys::subsets(1 + own.below(3), 2)(ranking, own);
  });
  data.rows[3].count = 1000;
  data.rows.push_back(data.rows[3]);

  const Score result = score(model, data);
  CHECK(result.log_likelihood ==
        Approx(surveys::enumerated_log_likelihood(model, identity(6), data)).epsilon(1e-12));
  CHECK(result.observations == 2059);
  CHECK(result.standard_error == 0);
  for (std::size_t r = 0; r < data.rows.size(); ++r)
    CHECK(result.rows[r].log_probability ==
          Approx(posterior(model, data.rows[r].order).log_probability).epsilon(1e-12));
  CHECK(DistinctRows(data).kind_of_row.back() == DistinctRows(data).kind_of_row[3]);
}

TEST_CASE("a row out of reach is named by its line, and estimated only on request") {
  Random random(2);
  const Model model = Model::mallows(90, 0.05);
  Dataset data = surveys::ask(model, identity(90), 2, random, surveys::top(3));
  data.rows.push_back(surveys::ask(model, identity(90), 1, random, surveys::subsets(70, 2)).rows.front());
  data.rows.back().line = 17;

  const auto message = [](const auto& work) -> std::string {
    try {
      work();
    } catch (const LimitError& error) {
      return error.what();
    }
    return "";
  };
  const Resources little{.memory_bytes = 1e8, .seconds = 5};
  for (const std::string& text :
       {message([&] { score(model, data, {}, little); }), message([&] { fit(data, {}, little); })}) {
    CHECK(text.find("survey:17:") != std::string::npos);
    CHECK(text.find("survey:1:") == std::string::npos);
  }
  const Score estimate = score(model, data, {EstimateOptions{.effort = 0.02}}, little);
  CHECK(estimate.estimated_rows == 1);
  CHECK(estimate.rows[0].standard_error == 0);
  CHECK(estimate.standard_error > 0);
  CHECK(estimate.standard_error == estimate.rows[2].standard_error);
}

TEST_CASE("many rough estimates add up to the exact total, within its error") {
  Random random(5);
  const Model model = Model::mallows(40, 0.15);
  const Dataset data = surveys::ask(model, identity(40), 400, random, surveys::subsets(1, 4));
  const Score rough = score(model, data, {EstimateOptions{.effort = 0}});
  CHECK(rough.estimated_rows == 400);
  CHECK(rough.standard_error < 4);
  CHECK(std::abs(rough.log_likelihood - score(model, data).log_likelihood) < 3 * rough.standard_error);
}

TEST_CASE("rows that do not fit in memory together run one at a time") {
  const std::vector<Cost> costs(200, Cost{1, 600});
  std::atomic<int> running = 0;
  std::atomic<int> overlaps = 0;
  std::vector<double> results(costs.size());
  run_within_memory(costs, 1000, [&](std::size_t i, int) {
    overlaps += ++running > 1;
    results[i] = posterior(Model::mallows(4, 1), PartialOrder(4)).rank[0][0];
    --running;
  });
  CHECK(overlaps == 0);
  CHECK(std::ranges::count(results, 0) == 0);
}

TEST_CASE("a single comparison under Mallows equals enumeration, from no dispersion to the most") {
  for (const double theta : {0.0, 1e-9, 0.01, 0.7, 20.0})
    for (Item other = 1; other < 6; ++other) {
      const Model model = Model::mallows(6, theta);
      const Dataset data = surveys::of_rows(6, {{{{0}, {other}}}, {{{other}, {0}}}});
      for (const int r : {0, 1})
        CHECK(score(model, data).rows[r].log_probability ==
              Approx(posterior(model, data.rows[r].order).log_probability).epsilon(1e-12));
    }
}

// A top-1 list compares two items only if one of them is first, so its shares are not the model's own.
TEST_CASE("expected shares are those of the questions that were asked") {
  Random random(3);
  const Model model = random_tree(4, random, [&] { return 0.5 + random.uniform(); });
  const auto truth = posterior(model, PartialOrder(4));
  for (const PairShare& pair :
       pair_shares(model, surveys::ask(model, identity(4), 300, random, surveys::top(4))))
    CHECK(pair.expected == Approx(truth.pairwise[pair.first][pair.second]));
  const auto shares = pair_shares(model, surveys::ask(model, identity(4), 2000, random, surveys::top(1)));
  CHECK(shares.size() == 6);
  for (const PairShare& pair : shares) {
    const double first = truth.rank[pair.first][0];
    CHECK(std::abs(pair.expected - first / (first + truth.rank[pair.second][0])) < 0.4 * pair.standard_error);
    CHECK(std::abs(pair.observed - pair.expected) < 4 * pair.standard_error);
  }
}

TEST_CASE("a row's tail is uniform under the model, and tiny for a contrarian") {
  Random random(4);
  const Model model = Model::mallows(12, 0.5);
  Dataset data = surveys::ask(model, identity(12), 200, random, surveys::subsets(2, 4));
  data.rows.push_back({PartialOrder(12, {{{11}, {8}, {4}, {0}}}), 1});
  const Score scored = score(model, data);
  const std::vector<UsualRow> usual = usual_rows(model, data, scored, {.draws = 19});
  double below_half = 0;
  double excess = 0;
  for (int r = 0; r < 200; ++r) {
    below_half += usual[r].tail < 0.501;
    excess += (scored.rows[r].log_probability - usual[r].mean) / 200;
  }
  CHECK(std::abs(below_half - 95) < 25);
  CHECK(std::abs(excess) < 0.4);
  CHECK(usual.back().tail == Approx(0.05));
}

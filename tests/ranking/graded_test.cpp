#include "ranking/graded.hpp"
#include "ranking/marginal_tables.hpp"

#include <doctest/doctest.h>

#include <map>

#include "mallownet/resources.hpp"
#include "ranking/brute_force.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;

namespace {

auto near(double value, double tolerance = 1e-12) { return doctest::Approx(value).epsilon(tolerance); }

Model random_model(int items, Random& random) {
  const auto theta = [&] {
    constexpr double extremes[] = {0, 1e-12, 700, 5000};
    return random.below(4) == 0 ? extremes[random.below(4)] : 2 * random.uniform();
  };
  if (random.below(4) == 0) return Model::mallows(items, theta());
  return random_tree(items, random, theta);
}

Chain singletons(const Ranking& ranking) {
  Chain grades;
  for (const Item item : ranking) grades.push_back({item});
  return grades;
}

}  // namespace

TEST_CASE("Figure 1 of Meila and Meek: FillQ for cf | d | abe") {
  enum : Item { a, b, c, d, e, f };
  const double root = 0.3;
  const double above_ab = 1.1;
  const Model model = Model::tree({{a, b, above_ab}, {a, d, 0.7}, {c, d, 0.5}, {a, f, root}, {e, f, 0.9}});
  const Chain grades{{c, f}, {d}, {a, b, e}};
  const Matrix filled = graded_pairwise(model, grades, identity(6));

  CHECK(filled[c][d] == 1);
  CHECK(filled[f][d] == 1);
  CHECK(filled[a][c] == 0);
  CHECK(filled[c][f] == near(1 / (1 + std::exp(-root))));
  CHECK(filled[a][b] == near(1 / (1 + std::exp(-above_ab))));
  const Posterior expected = posterior(model, PartialOrder(6, {grades}));
  for (Item x = a; x <= f; ++x)
    for (Item y = a; y <= f; ++y) CHECK(filled[x][y] == near(expected.pairwise[x][y]));
  CHECK(graded_log_probability(model, grades) == near(expected.log_probability));
}

TEST_CASE("the closed forms equal enumeration") {
  Random random(1);
  for (int trial = 0; trial < 600; ++trial) {
    const int m = 1 + trial % 7;
    const Model model = random_model(m, random);
    const Chain grades = random_grades(m, 1 + random.below(m), random);
    const PartialOrder order(m, {grades});
    const Posterior expected = posterior(model, order);
    REQUIRE(graded_log_probability(model, grades) == near(expected.log_probability));
    REQUIRE(obeys(flattened(grades), order));
    REQUIRE(penalty(model, flattened(grades)) == near(expected.least_penalty));

    const Group items = random_grades(m, 1 + trial % 3, random).front();
    const Matrix pairwise = graded_pairwise(model, grades, items);
    const Matrix ranks = graded_marginals(model, grades, {items}).rank;
    for (std::size_t i = 0; i < items.size(); ++i) {
      for (int r = 0; r < m; ++r) REQUIRE(ranks[i][r] == near(expected.rank[items[i]][r], 1e-11));
      for (std::size_t j = 0; j < items.size(); ++j)
        REQUIRE(pairwise[i][j] == near(expected.pairwise[items[i]][items[j]], 1e-11));
    }
  }
}

TEST_CASE("inversions are counted right in large trees") {
  Random random(2);
  for (const int m : {32, 33, 64, 200, 1024, 1500}) {
    const Model model = random_tree(m, random, [&] { return random.uniform(); });
    const Ranking ranking = shuffled(m, random);
    const double log_probability = ranking_log_probability(model, ranking);
    CHECK(ranking_log_probability(model, identity(m)) - log_probability == near(penalty(model, ranking)));
    CHECK(graded_log_probability(model, singletons(ranking)) == near(log_probability));
  }
}

TEST_CASE("beyond enumeration, the closed forms agree with each other") {
  Random random(3);
  const int m = 90;
  for (int trial = 0; trial < 12; ++trial) {
    const Model model = trial < 3 ? Model::mallows(m, 0.2 * trial)
                                  : random_tree(m, random, [&] { return 0.3 * random.uniform(); });
    const Chain grades = random_grades(m, 1 + trial % 3, random);
    const Matrix ranks = graded_marginals(model, grades, {identity(m)}).rank;
    const Matrix pairwise = graded_pairwise(model, grades, identity(m));
    for (const Item item : grades.front()) {
      Chain refined = grades;
      std::erase(refined.front(), item);
      refined.insert(refined.begin(), {item});
      CHECK(std::log(ranks[item][0]) ==
            near(graded_log_probability(model, refined) - graded_log_probability(model, grades), 1e-10));
      double mean_rank = 0;
      double beaten = 0;
      for (int r = 0; r < m; ++r) {
        mean_rank += r * ranks[item][r];
        beaten += pairwise[r][item];
      }
      CHECK(mean_rank == near(beaten));
    }
  }
}

TEST_CASE("a top-1 list of 100,000 items has the geometric probability") {
  const int m = 100000;
  const Item best = 1234;
  Chain grades{{best}, identity(m)};
  std::erase(grades[1], best);
  for (const double theta : {1e-12, 1e-3, 700.0}) {
    const double expected = -theta * best + std::log(std::expm1(-theta) / std::expm1(-theta * m));
    std::vector<double> thetas(m - 1, theta);
    thetas.back() = 1;  // Below the item, so it changes nothing.
    CHECK(graded_log_probability(Model::mallows(m, theta), grades) == near(expected));
    CHECK(graded_log_probability(Model::generalized_mallows(thetas), grades) == near(expected, 1e-10));
  }
  CHECK(graded_log_probability(Model::mallows(m, 0), grades) == near(-std::log(m)));
}

TEST_CASE("each ranking is drawn with its posterior probability") {
  Random random(4);
  const int draws = 20000;
  for (int trial = 0; trial < 30; ++trial) {
    const int m = 1 + trial % 6;
    const Model model = random_model(m, random);
    const Chain grades = random_grades(m, 1 + trial / 6 % 2, random);
    std::map<Ranking, int> seen;
    for (const Ranking& ranking : graded_sample(model, grades, draws, trial)) ++seen[ranking];
    for (const auto& [ranking, count] : seen) {
      REQUIRE(obeys(ranking, PartialOrder(m, {grades})));
      const double mean =
          draws * std::exp(ranking_log_probability(model, ranking) - graded_log_probability(model, grades));
      CHECK(std::abs(count - mean) < 5 * std::sqrt(mean) + 4);
    }
  }
}

TEST_CASE("draws of many items have the exact mean ranks, on any number of threads") {
  Random random(5);
  const int m = 1700;
  const int draws = 300;
  const Group items{0, 511, 512, 1100, m - 1};
  for (const Model& model :
       {Model::mallows(m, 0.004), random_tree(m, random, [&] { return random.uniform() / 99; })}) {
    const std::vector<Ranking> rankings = graded_sample(model, {identity(m)}, draws, 6);
    const Matrix exact = graded_marginals(model, {identity(m)}, {items}).rank;
    for (std::size_t i = 0; i < items.size(); ++i) {
      double seen = 0;
      for (const Ranking& ranking : rankings) seen += std::ranges::find(ranking, items[i]) - ranking.begin();
      double mean = 0;
      double square = 0;
      for (int r = 0; r < m; ++r) {
        mean += exact[i][r] * r;
        square += exact[i][r] * r * r;
      }
      CHECK(std::abs(seen / draws - mean) < 4.5 * std::sqrt((square - mean * mean) / draws));
    }
    Ranking sorted = rankings.back();
    std::ranges::sort(sorted);
    CHECK(sorted == identity(m));
    const ThreadLimit one(1);
    CHECK(graded_sample(model, {identity(m)}, draws, 6) == rankings);
  }
}

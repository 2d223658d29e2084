#include <doctest/doctest.h>

#include "learn/mixture/signs.hpp"
#include "learn/surveys.hpp"
#include "mallownet/predict.hpp"

using namespace mallownet;
using namespace mallownet::brute_force;
using namespace mallownet::surveys;
using doctest::Approx;

namespace {

// Of any model, by listing every ranking of each cluster.
double enumerated(const Model& model, const Dataset& data) {
  const std::vector<Cluster> alone{{1, model}};
  std::vector<double> mass(data.rows.size());
  for (const Cluster& cluster : model.is_mixture() ? model.clusters() : alone) {
    const std::vector<double> own = enumerated_rows(cluster.model, order_of(cluster.model.names()), data);
    for (std::size_t r = 0; r < mass.size(); ++r) mass[r] += cluster.weight * own[r];
  }
  double sum = 0;
  for (std::size_t r = 0; r < mass.size(); ++r) sum += data.rows[r].count * std::log(mass[r]);
  return sum;
}

// 70% about one order and 30% about another.
template <class Tell>
Dataset two_camps(int voters, Random& random, Tell tell) {
  Dataset data = ask(Model::mallows(5, 1.0), {0, 1, 2, 3, 4}, voters * 7 / 10, random, tell);
  for (const Row& row : ask(Model::mallows(5, 1.3), {3, 4, 1, 2, 0}, voters * 3 / 10, random, tell).rows)
    data.rows.push_back(row);
  return data;
}

void check_finds_camps(const Fit& result, const Dataset& data, double slack) {
  REQUIRE(result.clusters.size() == 2);
  CHECK(result.outcome == FitOutcome::converged);
  CHECK(order_of(result.clusters[0].model.names()) == Ranking{0, 1, 2, 3, 4});
  CHECK(order_of(result.clusters[1].model.names()) == Ranking{3, 4, 1, 2, 0});
  CHECK(std::abs(result.weights[0].value - 0.7) < 3 * result.weights[0].standard_error);
  CHECK(result.log_likelihood == Approx(enumerated(result.model, data)).epsilon(1e-11));
  for (std::size_t t = 0; t < result.parameters.size(); ++t)
    for (const double factor : {0.97, 1.03}) {
      std::vector<double> thetas = result.model.thetas();
      thetas[t] *= factor;
      CHECK(enumerated(result.model.with_thetas(thetas), data) < result.log_likelihood + slack);
    }
}

}  // namespace

TEST_CASE("a fitted noise is on a peak of the enumerated likelihood, with that peak's standard error" *
          doctest::test_suite("long")) {
  Random random(1);
  const Dataset data = misreported(
      ask(Model::mallows(5, 0.7), shuffled(5, random), 150, random, subsets(12, 2)), 0.12, random);
  double narrower = -HUGE_VAL;
  for (const Family family : {Family::mallows, Family::generalized_mallows, Family::tree}) {
    const Fit result = fit(data, {.family = family, .fits_noise = true});
    const double noise = result.model.noise();
    CHECK(result.outcome == FitOutcome::converged);
    CHECK(result.log_likelihood == Approx(enumerated(result.model, data)).epsilon(1e-11));
    CHECK(result.log_likelihood >= std::exchange(narrower, result.log_likelihood));
    CHECK(std::abs(noise - 0.12) < 3 * result.noise->standard_error);
    for (const double factor : {0.99, 1.01})
      CHECK(enumerated(result.model.with_noise(noise * factor), data) < result.log_likelihood);
    if (family != Family::mallows) continue;
    // One standard error away, the profile likelihood is about a half lower.
    const Fit held = fit(data, {.noise = noise + result.noise->standard_error});
    CHECK(result.log_likelihood - held.log_likelihood == Approx(0.5).epsilon(0.05));
    CHECK_FALSE(held.noise);
  }
}

TEST_CASE("a fit says when noise is needless, or cannot be told from theta") {
  Random random(2);
  const Model truth = Model::mallows(5, 0.7);
  const Fit sound =
      fit(misreported(ask(truth, identity(5), 40, random, subsets(20, 2)), 0, random), {.fits_noise = true});
  CHECK(sound.noise->status == Parameter::Status::at_zero);
  CHECK_FALSE(says(sound, "told apart"));
  const Dataset single = misreported(ask(truth, identity(5), 500, random, subsets(1, 2)), 0.1, random);
  const Fit result = fit(single, {.fits_noise = true});
  CHECK(result.log_likelihood == Approx(enumerated(result.model, single)).epsilon(1e-11));
  CHECK(says(result, "told apart"));
  CHECK_THROWS_AS(fit(single), InputError);
  CHECK_THROWS_AS(fit(single, {.noise = 0.5}), InputError);
  CHECK_THROWS_AS(fit(ask(truth, identity(5), 9, random, top(2)), {.noise = 0.1}), InputError);
}

TEST_CASE("a cluster's values on partial rankings equal enumeration, in every family") {
  Random random(3);
  const Model tree = random_tree(6, random, [&] { return 2 * random.uniform(); });
  const Dataset data = ask(tree, identity(6), 40, random, ratings);
  const DistinctRows rows(data);
  const Budget budget;
  for (const Model& model : {tree, Model::mallows(6, 0.4), Model::generalized_mallows(tree.thetas())}) {
    const Ranking order = shuffled(6, random);
    std::vector<float> values(rows.size());
    SignMatrix(rows, budget).score({order, model}, values);
    const std::vector<double> truth = enumerated_rows(model, order, data);
    for (std::size_t r = 0; r < truth.size(); ++r)
      CHECK(values[rows.kind_of_row[r]] == Approx(std::log(truth[r])).epsilon(1e-4));
  }
}

TEST_CASE("two camps are found from ballots, from subsets and from noisy pairs" *
          doctest::test_suite("long")) {
  Random random(4);
  const Dataset ballots = two_camps(600, random, top(3));
  check_finds_camps(fit(ballots, {.clusters = 2}), ballots, 0.005);
  const Dataset triples = two_camps(1000, random, subsets(1, 3));
  check_finds_camps(fit(triples, {.clusters = 2}), triples, 0.02);
  const Dataset pairs = misreported(two_camps(200, random, subsets(12, 2)), 0.1, random);
  const Fit noisy = fit(pairs, {.clusters = 2, .fits_noise = true});
  check_finds_camps(noisy, pairs, 0.02);
  CHECK(std::abs(noisy.model.noise() - 0.1) < 3 * noisy.noise->standard_error);
}

TEST_CASE("the unit of the counts changes no mixture" * doctest::test_suite("long")) {
  Random random(9);
  for (const Dataset& data : {two_camps(200, random, top(3)), two_camps(200, random, subsets(4, 2))}) {
    const double usual = fit(data, {.clusters = 2}).log_likelihood;
    for (const double unit : {1e-40, 1e9, 1e40}) {
      Dataset scaled = data;
      for (Row& row : scaled.rows) row.count *= unit;
      CHECK(fit(scaled, {.clusters = 2}).log_likelihood / unit == Approx(usual).epsilon(1e-4));
    }
  }
}

TEST_CASE("one huge count does not make two clusters less likely than one") {
  Random random(10);
  for (Dataset data : {two_camps(50, random, top(3)), two_camps(50, random, subsets(4, 2))}) {
    data.rows[0].count = 1e9;
    CHECK(fit(data, {.clusters = 2}).log_likelihood >= fit(data, {.shrink = Shrink::no}).log_likelihood);
  }
}

TEST_CASE("BIC picks the number of camps, and wider clusters end higher") {
  Random random(5);
  const Dataset data = two_camps(600, random, top(5));
  const ModelComparison comparison = compare_clusters(data, 1, 4);
  CHECK(comparison.best == 1);
  CHECK(comparison.entries[0].fit.log_likelihood == fit(data).log_likelihood);
  CHECK(comparison.entries[0].difference < -3 * comparison.entries[0].standard_error);
  const Fit trees = fit(data, {.family = Family::tree, .clusters = 2});
  CHECK(trees.log_likelihood > comparison.entries[1].fit.log_likelihood);
  CHECK(trees.log_likelihood == Approx(enumerated(trees.model, data)).epsilon(1e-11));
  const ThreadLimit one(1);
  CHECK(fit(data, {.family = Family::tree, .clusters = 2}).log_likelihood == trees.log_likelihood);
}

TEST_CASE("a mixture's standard errors cover the truth at about their rate") {
  Random random(6);
  const int surveys = 60;
  double covered = 0;
  for (int survey = 0; survey < surveys; ++survey) {
    const Fit result = fit(two_camps(400, random, top(3)), {.clusters = 2});
    for (const auto& [t, truth] : {std::pair{0, 1.0}, {1, 1.3}})
      covered += std::abs(result.parameters[t].value - truth) < 1.96 * result.parameters[t].standard_error;
  }
  CHECK(covered / (2 * surveys) > 0.88);
}

TEST_CASE("memberships follow Bayes' rule, in the table and in a prediction") {
  Random random(7);
  const Dataset data = two_camps(30, random, subsets(1, 3));
  const Model first = Model::mallows(5, 1).with_names(data.names.of(Ranking{1, 0, 2, 3, 4}));
  const Model second = Model::mallows(5, 0.5).with_names(data.names.of(Ranking{3, 4, 1, 2, 0}));
  const Model model = Model::mixture({{0.6, first}, {0.4, second}});
  const std::vector<double> a = enumerated_rows(first, order_of(first.names()), data);
  const std::vector<double> b = enumerated_rows(second, order_of(second.names()), data);
  const Matrix shares = memberships(model, data);
  const std::vector<Prediction> predictions = predict(model, data);
  for (std::size_t r = 0; r < a.size(); ++r) {
    CHECK(shares[r][0] == Approx(0.6 * a[r] / (0.6 * a[r] + 0.4 * b[r])));
    CHECK(predictions[r].clusters[1] == Approx(shares[r][1]));
  }
  const std::vector<double> silent = predict(model, of_rows(5, {{}}))[0].expected_ranks;
  for (Item item = 0; item < 5; ++item) CHECK(expected_ranks(model)[item] == Approx(silent[item]));
}

TEST_CASE("a fit's memberships count against its time limit") {
  Random random(8);
  const Dataset data = two_camps(30, random, top(2));
  FitOptions options{.time_limit = 100, .clusters = 2};
  const Fit result = fit(data, options);
  CHECK(memberships(result, data, options)[0][0] == memberships(result.model, data)[0][0]);

  options.started = std::chrono::steady_clock::now() - std::chrono::seconds(120);
  std::string note;
  const Matrix late =
      memberships(result, data, options, {.on_note = [&](const std::string& text) { note = text; }});
  CHECK(std::isnan(late[0][1]));
  CHECK(note.find("time limit") != std::string::npos);
}

TEST_CASE("clusters that collapse are reported, and too many are refused") {
  Dataset data = of_rows(4, {{{{0}, {1}, {2}, {3}}}, {{{3}, {1}, {0}, {2}}}});
  data.rows[0].count = 30;
  data.rows[1].count = 10;
  const Fit result = fit(data, {.clusters = 2});
  CHECK(result.log_likelihood == Approx(30 * std::log(0.75) + 10 * std::log(0.25)));
  CHECK(says(result, "cluster 2 has collapsed"));
  CHECK_THROWS_AS(fit(data, {.clusters = 3}), InputError);
  CHECK_THROWS_AS(fit(data, {.reference = identity(4), .clusters = 2}), InputError);
  CHECK(fit(data, {.time_limit = 0, .clusters = 2}).outcome == FitOutcome::out_of_time);
}

TEST_CASE("the checks of score put noisy questions too") {
  Random random(8);
  const Model model = Model::mallows(4, 1.5).with_noise(0.2);
  const Dataset data = misreported(ask(model, identity(4), 300, random, subsets(6, 2)), 0.2, random);
  const auto truth = posterior(Model::mallows(4, 1.5), PartialOrder(4));
  for (const PairShare& pair : pair_shares(model, data)) {
    CHECK(pair.expected == Approx(0.2 + 0.6 * truth.pairwise[pair.first][pair.second]));
    CHECK(std::abs(pair.observed - pair.expected) < 5 * pair.standard_error);
  }
  const Score scored = score(model, data);
  double usual = 0;
  for (const UsualRow& row : usual_rows(model, data, scored, {.draws = 5})) usual += row.mean;
  CHECK(usual == Approx(scored.log_likelihood).epsilon(0.06));
}

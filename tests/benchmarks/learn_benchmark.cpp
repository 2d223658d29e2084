// The closed forms for partial rankings, scoring and fitting, on data drawn from fresh seeds.
#include <benchmark/benchmark.h>

#include <ctime>
#include <map>
#include <random>

#include "learn/direct/steps.hpp"
#include "learn/moments.hpp"
#include "learn/surveys.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/score.hpp"

namespace mallownet {
namespace {

using brute_force::identity;

Random& fresh() {
  static Random random(std::random_device{}());
  return random;
}

// Dispersed enough that far items still swap, at any size.
Model planted(Family family, int items) {
  const auto theta = [&] { return (2 + 8 * fresh().uniform()) / items; };
  if (family == Family::mallows) return Model::mallows(items, 5.0 / items);
  const Model tree = brute_force::random_tree(items, fresh(), theta);
  return family == Family::tree ? tree : Model::generalized_mallows(tree.thetas());
}

template <class Tell>
Dataset survey(Family family, int items, int voters, Tell tell) {
  return surveys::ask(planted(family, items), brute_force::shuffled(items, fresh()), voters, fresh(), tell);
}

std::vector<Chain> ballot(const Ranking& ranking, Random& random) {
  return surveys::top(1 + random.below(static_cast<int>(ranking.size()) / 2))(ranking, random);
}

int first(const benchmark::State& state) { return static_cast<int>(state.range(0)); }
int second(const benchmark::State& state) { return static_cast<int>(state.range(1)); }

// Items, grades.
void partial_ranking(benchmark::State& state, Family family) {
  const Model model = planted(family, first(state));
  const Chain grades = brute_force::random_grades(first(state), second(state), fresh());
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(graded_log_probability(model, grades));
}

// Items. One grade leaves the most to fill.
void fill_q(benchmark::State& state, Family family) {
  const Model model = planted(family, first(state));
  const Group all = identity(first(state));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(graded_pairwise(model, {all}, all));
}

// Items, draws. On one thread.
void prior_draws(benchmark::State& state, Family family) {
  const ThreadLimit one(1);
  const Model model = planted(family, first(state));
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(graded_sample(model, {identity(first(state))}, second(state), fresh().bits()));
  state.SetItemsProcessed(state.iterations() * second(state));
}

// Items, voters.
void one_struct_by_dp(benchmark::State& state, bool has_ties) {
  const int m = first(state);
  const Objective objective(
      reduce(survey(Family::tree, m, second(state), surveys::top(has_ties ? m / 2 : m))));
  const Ranking order = borda_order(objective.beats());
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(struct_by_dp(objective, order, {.may_swap = true}));
}

// Items, voters.
void score_ballots(benchmark::State& state, Family family) {
  const Model model = planted(family, first(state));
  const Dataset data = surveys::ask(model, identity(first(state)), second(state), fresh(), ballot);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(score(model, data));
}

void time_fit(benchmark::State& state, const Dataset& data, Family family) {
  for ([[maybe_unused]] auto _ : state)
    state.counters["optimal"] = fit(data, {.family = family}).outcome == FitOutcome::optimal;
}

// Items, voters.
void fit_ballots(benchmark::State& state, Family family) {
  time_fit(state, survey(family, first(state), second(state), ballot), family);
}

// Items, voters.
void fit_rankings(benchmark::State& state, Family family) {
  time_fit(state, survey(family, first(state), second(state), surveys::top(first(state))), family);
}

// Items, voters, and each voter's number and size of ranked subsets.
void fit_subsets(benchmark::State& state, Family family) {
  const auto tell = surveys::subsets(static_cast<int>(state.range(2)), static_cast<int>(state.range(3)));
  time_fit(state, survey(family, first(state), second(state), tell), family);
}

// Items, voters, and the size of each one's subset.
Dataset subset_survey(const benchmark::State& state, Family family) {
  return survey(family, first(state), second(state), surveys::subsets(1, static_cast<int>(state.range(2))));
}

// `scores` is the fit's processor time in exact likelihoods of its result.
void fit_over_score(benchmark::State& state, Family family) {
  const Dataset data = subset_survey(state, family);
  for ([[maybe_unused]] auto _ : state) {
    const auto start = static_cast<double>(std::clock());
    const Model model = fit(data, {.shrink = Shrink::no}).model;
    const auto fitted = static_cast<double>(std::clock());
    benchmark::DoNotOptimize(score(model, data));
    state.counters["scores"] = (fitted - start) / (static_cast<double>(std::clock()) - fitted);
  }
}

void fit_estimated(benchmark::State& state, Family family) {
  const Dataset data = subset_survey(state, family);
  for ([[maybe_unused]] auto _ : state)
    state.counters["error"] =
        fit(data, {.approximate = EstimateOptions(), .shrink = Shrink::no}).standard_error;
}

// Items, voters, and each one's comparisons.
void predict_top(benchmark::State& state, Family family) {
  const Model model = planted(family, first(state));
  const Dataset data = surveys::ask(model, identity(first(state)), second(state), fresh(),
                                    surveys::subsets(static_cast<int>(state.range(2)), 2));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(predict(model, data, {.top = 3}));
}

// How often the 95% intervals of the ranks and of theta hold the truth.
void coverage(benchmark::State& state, Family family) {
  const auto tell = surveys::subsets(1, static_cast<int>(state.range(2)));
  for ([[maybe_unused]] auto _ : state) {
    state.counters["ranks"] =
        surveys::coverage(planted(family, first(state)), second(state), tell, 40, 99, fresh()).first;
  }
}

// The share of such surveys that give theta an error, and the share in which it is off by more than two.
void theta_errors(benchmark::State& state, Family family) {
  const Model truth = planted(family, first(state));
  const auto tell = surveys::subsets(1, static_cast<int>(state.range(2)));
  for ([[maybe_unused]] auto _ : state)
    for (int survey = 0; survey < 200; ++survey) {
      const Dataset data =
          surveys::ask(truth, brute_force::shuffled(truth.size(), fresh()), second(state), fresh(), tell);
      const Parameter theta = fit(data, {.shrink = Shrink::no}).parameters[0];
      state.counters["shown"] += !std::isnan(theta.standard_error);
      state.counters["missed"] += std::abs(theta.value - truth.node(0).theta) > 2 * theta.standard_error;
    }
  for (auto& [name, count] : state.counters) count /= 200.0 * state.iterations();
}

// Items, voters, clusters, and the size of each voter's subset.
void fit_clusters(benchmark::State& state, Family family) {
  const auto clusters = static_cast<int>(state.range(2));
  const auto tell = surveys::subsets(1, static_cast<int>(state.range(3)));
  Dataset data = survey(family, first(state), second(state) / clusters, tell);
  for (int k = 1; k < clusters; ++k)
    for (Row& row : survey(family, first(state), second(state) / clusters, tell).rows)
      data.rows.push_back(std::move(row));
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(fit(data, {.family = family, .clusters = clusters}));
}

// Fits so many fresh mixtures of 2 or 3 Mallows clusters on 6 to 15 items, half of them with noise. Each
// voter makes 6 to 10 comparisons. `reached` counts the fits that are as likely as the model that made the
// data, and `covered` is the share of the true thetas within two standard errors.
void fresh_mixtures(benchmark::State& state, int voters) {
  for ([[maybe_unused]] auto _ : state) {
    double thetas = 0;
    for (int survey = 0; survey < first(state); ++survey) {
      const int m = 6 + fresh().below(10);
      const int count = 2 + survey % 2;
      const double noise = survey % 4 < 2 ? 0 : 0.05 + 0.1 * fresh().uniform();
      const auto tell = surveys::subsets(6 + fresh().below(5), 2);
      Dataset data = surveys::of_rows(m, {});
      std::vector<Cluster> clusters;
      for (int k = 0; k < count; ++k) {
        const Model model = Model::mallows(m, 0.5 + 1.5 * fresh().uniform());
        const Ranking order = brute_force::shuffled(m, fresh());
        const int members = static_cast<int>((0.6 + 0.8 * fresh().uniform()) * voters / count);
        for (Row& row : surveys::ask(model, order, members, fresh(), tell).rows)
          data.rows.push_back(std::move(row));
        clusters.push_back({1.0 * members, model.with_names(data.names.of(order)).with_noise(noise)});
      }
      if (noise > 0) data = surveys::misreported(std::move(data), noise, fresh());
      const Fit found = fit(data, {.clusters = count, .fits_noise = noise > 0});
      state.counters["reached"] +=
          found.log_likelihood >= score(Model::mixture(clusters), data).log_likelihood;
      state.counters["converged"] += found.has_converged();
      for (const Cluster& cluster : clusters) {
        const auto likeness = [&](const Fit& own) {
          return score(own.model,
                       surveys::of_rows(
                           m, {surveys::top(m - 1)(surveys::order_of(cluster.model.names()), fresh())}))
              .log_likelihood;
        };
        const Parameter theta = std::ranges::max(found.clusters, {}, likeness).parameters[0];
        state.counters["covered"] +=
            std::abs(theta.value - cluster.model.node(0).theta) < 2 * theta.standard_error;
        ++thetas;
      }
    }
    state.counters["covered"] /= thetas;
  }
}

// Races of `size` random players under the Plackett-Luce model, which for two players is Bradley-Terry.
Dataset races(std::span<const double> skills, int count, int size) {
  const int players = static_cast<int>(skills.size());
  std::vector<std::vector<Chain>> rows;
  for (int race = 0; race < count; ++race) {
    std::map<Item, double> times;
    while (std::ssize(times) < size) {
      const Item player = fresh().below(players);
      times.emplace(player, -std::log1p(-fresh().uniform()) * std::exp(-skills[player]));
    }
    Chain chain;
    for (const auto& [player, time] : times) chain.push_back({player});
    std::ranges::sort(chain, {}, [&](const Group& group) { return times[group[0]]; });
    rows.push_back({chain});
  }
  return surveys::of_rows(players, rows);
}

// Returns ln P of the races under Plackett-Luce, and adds its gradient in the skills.
double plackett_luce(const Dataset& data, std::span<const double> skills, std::span<double> gradient) {
  double sum = 0;
  for (const Row& row : data.rows)
    for (Group left = flattened(row.order.chains()[0]); left.size() > 1; left.erase(left.begin())) {
      double total = 0;
      for (const Item player : left) total += std::exp(skills[player]);
      sum += skills[left[0]] - std::log(total);
      for (const Item player : left)
        gradient[player] += (player == left[0]) - std::exp(skills[player]) / total;
    }
  return sum;
}

// ln P of the `next` races under Plackett-Luce with a unit ridge, fitted by gradient ascent.
double ridge_prediction(const Dataset& played, const Dataset& next) {
  std::vector<double> skills(played.names.size());
  std::vector<double> races_of(skills.size());
  for (const Row& row : played.rows)
    for (const Group& group : row.order.chains()[0]) ++races_of[group[0]];
  for (int step = 0; step < 200; ++step) {
    std::vector<double> gradient(skills.size());
    plackett_luce(played, skills, gradient);
    for (std::size_t p = 0; p < skills.size(); ++p)
      skills[p] += (gradient[p] - skills[p]) / (races_of[p] + 1);
  }
  std::vector<double> unused(skills.size());
  return plackett_luce(next, skills, unused);
}

// Leagues, players, races, and the players in a race. The skills are standard normal, so Plackett-Luce with a
// unit ridge has both the true model and the true prior. The counters are means of ln P of a new race:
// `default` for the default fit, `ridge` for that rival, and `chance` for a guess. `behind` is the rival's
// lead, with its standard `error` over the leagues, and `worst` is the least lead over chance in any league.
void fresh_league(benchmark::State& state, double spread) {
  const int leagues = first(state);
  const auto size = static_cast<int>(state.range(3));
  const double chance = -std::lgamma(size + 1);
  for ([[maybe_unused]] auto _ : state) {
    Moments ours;
    Moments behind;
    double worst = HUGE_VAL;
    for (int league = 0; league < leagues; ++league) {
      std::vector<double> skills(second(state));
      for (double& skill : skills) skill = spread * fresh().normal();
      const Dataset played = races(skills, static_cast<int>(state.range(2)), size);
      const Dataset next = races(skills, size == 2 ? 20'000 : 1000, size);
      const Fit found = fit(played);
      const double own = score(found.model, next).log_likelihood / next.voters();
      ours.add(own);
      behind.add(ridge_prediction(played, next) / next.voters() - own);
      worst = std::min(worst, own - chance);
      state.counters["shrunk"] += found.shrinkage.has_value();
    }
    state.counters["default"] = ours.mean;
    state.counters["ridge"] = ours.mean + behind.mean;
    state.counters["chance"] = chance;
    state.counters["behind"] = behind.mean;
    state.counters["error"] = behind.error();
    state.counters["worst"] = worst;
  }
}

// Items, voters, and each one's reports.
void fit_noise(benchmark::State& state, Family family) {
  const auto tell = surveys::subsets(static_cast<int>(state.range(2)), 2);
  const Dataset data = surveys::misreported(survey(family, first(state), second(state), tell), 0.15, fresh());
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(fit(data, {.family = family, .fits_noise = true}));
}

void add(const std::string& name, auto run, auto variant,
         const std::vector<std::vector<std::int64_t>>& sizes) {
  for (const std::vector<std::int64_t>& size : sizes)
    benchmark::RegisterBenchmark(name.c_str(), run, variant)
        ->Args(size)
        ->Unit(benchmark::kMillisecond)
        ->MeasureProcessCPUTime()
        ->UseRealTime();
}

const bool registered = [] {
  for (const auto& [name, family] : {std::pair<std::string, Family>{"mallows", Family::mallows},
                                     {"gmm", Family::generalized_mallows},
                                     {"tree", Family::tree}}) {
    add("partial_ranking/" + name, partial_ranking, family,
        {{100'000, 5}, {1'000'000, 5}, {1'000'000, 1'000'000}});
    add("fill_q/" + name, fill_q, family, {{200}, {1000}});
    add("prior_draws/" + name, prior_draws, family, {{100, 20'000}, {100'000, 2}});
    add("score_ballots/" + name, score_ballots, family, {{14, 64'000}});
    add("fit_ballots/" + name, fit_ballots, family, {{9, 30'000}, {14, 6'400}, {14, 64'000}});
    add("fit_rankings/" + name, fit_rankings, family, {{24, 100}, {240, 5}});
    add("fit_subsets/" + name, fit_subsets, family, {{15, 60, 25, 2}});
  }
  add("fit_subsets/mallows", fit_subsets, Family::mallows,
      {{36, 400, 1, 6}, {75, 21, 1, 10}, {365, 2800, 1, 2}, {365, 28'000, 1, 2}});
  add("fit_over_score/mallows", fit_over_score, Family::mallows, {{100, 1250, 10}, {100, 5000, 10}});
  add("fit_estimated/mallows", fit_estimated, Family::mallows, {{146, 43, 100}, {351, 4, 175}});
  add("fit_clusters/mallows", fit_clusters, Family::mallows, {{10, 5000, 6, 10}, {36, 1000, 2, 6}});
  add("fresh_mixtures", fresh_mixtures, 600, {{40}});
  add("fresh_league", fresh_league, 1.0,
      {{20, 100, 100, 2}, {20, 100, 300, 2}, {3, 1500, 6000, 2}, {12, 100, 60, 4}, {8, 200, 150, 5}});
  add("fit_noise/mallows", fit_noise, Family::mallows, {{12, 46, 30}, {100, 5000, 1}});
  add("predict_top/mallows", predict_top, Family::mallows, {{15, 60, 25}});
  add("coverage/mallows", coverage, Family::mallows, {{12, 40, 12}, {20, 300, 4}, {30, 1500, 2}});
  add("theta_errors/mallows", theta_errors, Family::mallows,
      {{12, 40, 12}, {50, 20, 50}, {20, 300, 4}, {30, 6000, 2}, {30, 1500, 2}, {30, 500, 2}, {100, 3000, 2}});
  add("struct_by_dp/complete", one_struct_by_dp, false, {{50, 1000}, {200, 1000}});
  add("struct_by_dp/top_half", one_struct_by_dp, true, {{50, 1000}});
  return true;
}();

}  // namespace
}  // namespace mallownet

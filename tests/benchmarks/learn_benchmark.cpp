// The closed forms for partial rankings, scoring and fitting, on data drawn from fresh seeds.
#include <benchmark/benchmark.h>

#include <random>

#include "learn/direct/steps.hpp"
#include "learn/surveys.hpp"
#include "mallownet/fit.hpp"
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
      *reduce(survey(Family::tree, m, second(state), surveys::top(has_ties ? m / 2 : m))));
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
void fit_by_em(benchmark::State& state, Family family) {
  const auto tell = surveys::subsets(static_cast<int>(state.range(2)), static_cast<int>(state.range(3)));
  time_fit(state, survey(family, first(state), second(state), tell), family);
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
    add("fit_by_em/" + name, fit_by_em, family, {{15, 60, 25, 2}});
  }
  add("fit_by_em/mallows", fit_by_em, Family::mallows, {{36, 400, 1, 6}});
  add("struct_by_dp/complete", one_struct_by_dp, false, {{50, 1000}, {200, 1000}});
  add("struct_by_dp/top_half", one_struct_by_dp, true, {{50, 1000}});
  return true;
}();

}  // namespace
}  // namespace mallownet

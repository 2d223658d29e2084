// The planner and the direct sweeps, on one thread unless a name says otherwise.
#include <benchmark/benchmark.h>

#include <chrono>
#include <ctime>

#include "fixtures/random_problems.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/score.hpp"
#include "numeric/vectorised.hpp"
#include "sweep/insertion/forward.hpp"

using namespace mallownet;

namespace {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The least that a free insertion could cost: Terms products for each cell of one long row.
template <int Terms>
void bare_stencil(const double* __restrict from, double* __restrict to, std::size_t cells) {
  for (std::size_t cell = 0; cell < cells; ++cell) {
    double sum = 0;
    for (int term = 0; term < Terms; ++term) sum += from[cell + (term * term * term * term * 41)] / 8;
    to[cell] = sum;
  }
}

// The free insertions of a real sweep, in which Width positions are tracked in up to range(0) items.
template <int Width>
void free_insertions(benchmark::State& state) {
  const ThreadLimit one(1);
  const int items = static_cast<int>(state.range(0));
  const Model model = Model::mallows(items + Width, 0.1);
  std::vector<Chain> pairs(Width);
  for (Item item = 0; item < Width; ++item) pairs[item] = {{item}, {items + item}};
  const Relations relations(PartialOrder(model.size(), pairs));
  const PlanOptions options;
  Plan left_to_right = schedule(model, relations, {.reduced = false}, {}).plan;
  const auto program = make_program(
      with_bounds(std::move(left_to_right), relations, options, Tracking::by_future), Tally({1e9, 1e12}));
  const auto stages = std::span(program->branches[0]).first(items);

  const Budget budget;
  const Simplex simplex(model.size(), Width);
  Forward<double> forward(model, simplex, budget);
  std::array<Layer<double>, 2> layers;
  for (auto& layer : layers) layer.resize(static_cast<std::size_t>(1.1 * stages.back().cells) + 20'000, 0);
  double ours = 0;
  double bare = 0;
  double states = 0;
  for ([[maybe_unused]] auto round : state) {
    layers[0][LayerLayout::margin] = 1;
    for (const Stage& stage : stages) {
      ours += seconds_of([&] { forward.apply(stage, layers[0].data(), {}, layers[1].data()); });
      std::swap(layers[0], layers[1]);
    }
    for (int size = Width; size <= items; ++size) {
      std::size_t tuples = 1;
      for (int position = 0; position < Width; ++position) tuples *= size - position;
      states += tuples;
      bare += seconds_of(
          [&] { vectorised([&] { bare_stencil<Width + 1>(layers[0].data(), layers[1].data(), tuples); }); });
      std::swap(layers[0], layers[1]);
    }
  }
  state.counters["ns_per_state"] = 1e9 * ours / states;
  state.counters["bare_ns_per_state"] = 1e9 * bare / states;
  state.counters["ratio"] = ours / bare;
}
BENCHMARK(free_insertions<3>)->Arg(50)->Arg(100)->Unit(benchmark::kMillisecond);
BENCHMARK(free_insertions<4>)->Arg(30)->Arg(60)->Unit(benchmark::kMillisecond);

// Calls answer(problem) on a new draw of the family each round, with range(0) items and size range(1).
template <class Answer>
void over_draws(benchmark::State& state, const char* family, const Answer& answer) {
  const ThreadLimit one(1);
  std::uint64_t index = 0;
  double slowest = 0;
  for ([[maybe_unused]] auto round : state) {
    const Problem problem = generate_problem(family, static_cast<int>(state.range(0)),
                                             static_cast<int>(state.range(1)), 1, index++);
    const double seconds = seconds_of([&] { benchmark::DoNotOptimize(answer(problem)); });
    state.SetIterationTime(seconds);
    slowest = std::max(slowest, seconds);
  }
  state.counters["slowest_ms"] = 1e3 * slowest;
}

void planning(benchmark::State& state, const char* family) {
  over_draws(state, family, [](const Problem& problem) { return compile(problem); });
}

void probability(benchmark::State& state, const char* family) {
  over_draws(state, family,
             [](const Problem& problem) { return log_probability(problem.model, problem.evidence); });
}

void all_marginals(benchmark::State& state, const char* family) {
  over_draws(state, family,
             [](const Problem& problem) { return marginals(problem.model, problem.evidence); });
}

void thousand_draws(benchmark::State& state, const char* family) {
  over_draws(state, family,
             [](const Problem& problem) { return sample(problem.model, problem.evidence, 1000, 1); });
}

void twenty_draws(benchmark::internal::Benchmark* run) {
  run->Iterations(20)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(planning, pairs, "pairs")->Args({100, 5})->Args({100, 40})->Apply(twenty_draws);
BENCHMARK_CAPTURE(planning, local, "local")->Args({100, 65})->Apply(twenty_draws);
BENCHMARK_CAPTURE(planning, survey, "survey")->Args({100, 200})->Args({100, 1000})->Apply(twenty_draws);
BENCHMARK_CAPTURE(planning, chains, "chains")->Args({100, 3})->Args({100, 10})->Apply(twenty_draws);
BENCHMARK_CAPTURE(probability, pairs, "pairs")
    ->Args({100, 4})
    ->Args({50, 6})
    ->Args({25, 12})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(probability, survey, "survey")
    ->Args({25, 15})
    ->Args({25, 25})
    ->Args({64, 210})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(probability, ratings, "ratings")->Args({100'000, 5})->Apply(twenty_draws);
BENCHMARK_CAPTURE(all_marginals, pairs, "pairs")->Args({100, 3})->Apply(twenty_draws);
BENCHMARK_CAPTURE(thousand_draws, subranking, "subranking")->Args({100, 8})->Apply(twenty_draws);

// The predicted work of the insertion sweep without early items, over that with them. Both are sums over the
// draws. A plan that is to have a probe takes no early items.
void gain_of_early_items(benchmark::State& state, const char* family) {
  const Cost unlimited{1e9, 1e12};
  double with = 0;
  double without = 0;
  over_draws(state, family, [&](const Problem& problem) {
    const Relations relations(problem.evidence);
    const SweepInput input{problem.model, relations, unlimited};
    Tally tally(unlimited);
    Plan plain = plan_sweep(input, {relations.linked[0]}, tally);
    without += make_program(std::move(plain), tally)->tally.cost().seconds;
    return with += make_program(input)->tally.cost().seconds;
  });
  state.counters["ratio"] = without / with;
}
BENCHMARK_CAPTURE(gain_of_early_items, subranking, "subranking")->Args({100, 10})->Apply(twenty_draws);
BENCHMARK_CAPTURE(gain_of_early_items, noisy, "noisy")->Args({30, 12})->Apply(twenty_draws);
BENCHMARK_CAPTURE(gain_of_early_items, pairs, "pairs")->Args({60, 8})->Apply(twenty_draws);

template <class Work>
double processor_seconds_of(const Work& work) {
  const std::clock_t start = std::clock();
  benchmark::DoNotOptimize(work());
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

Model model_of(Family family, int items, Random& random) {
  if (family == Family::tree) return brute_force::balanced_tree(items, random);
  std::vector<double> thetas(items - 1);
  for (double& theta : thetas) theta = random.uniform() / 4;
  return family == Family::mallows ? Model::mallows(items, thetas[0]) : Model::generalized_mallows(thetas);
}

// The gradient's time over the probability's: `ratio` for whole calls, and `run_ratio` for queries that are
// prepared.
void gradient_beside_probability(benchmark::State& state, Family models, const char* family) {
  const ThreadLimit one(1);
  const int items = static_cast<int>(state.range(0));
  std::array<double, 4> sums{};
  for (std::uint64_t index = 0; [[maybe_unused]] auto round : state) {
    Random random(index);
    const Model model = model_of(models, items, random);
    const PartialOrder evidence =
        generate_problem(family, items, static_cast<int>(state.range(1)), 1, index++).evidence;
    const auto total = prepare_probability(model, evidence);
    const auto slopes = prepare_gradient(model, evidence);
    const int repeats = std::clamp(static_cast<int>(2e-3 / total.cost().seconds), 1, 100);
    const auto mean_of = [&](const auto& work) {
      return processor_seconds_of([&] {
               for (int repeat = 0; repeat < repeats; ++repeat) benchmark::DoNotOptimize(work());
               return 0;
             }) /
             repeats;
    };
    const double seconds = mean_of([&] { return gradient(model, evidence); });
    state.SetIterationTime(seconds);
    sums[0] += seconds;
    sums[1] += mean_of([&] { return log_probability(model, evidence); });
    sums[2] += mean_of([&] { return slopes.run(); });
    sums[3] += mean_of([&] { return total.run(); });
  }
  state.counters["ratio"] = sums[0] / sums[1];
  state.counters["run_ratio"] = sums[2] / sums[3];
}
BENCHMARK_CAPTURE(gradient_beside_probability, mallows_pairs, Family::mallows, "pairs")
    ->Args({10, 2})
    ->Args({100, 4})
    ->Args({100, 6})
    ->Args({50, 6})
    ->Args({300, 4})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(gradient_beside_probability, mallows_subranking, Family::mallows, "subranking")
    ->Args({36, 6})
    ->Args({100, 10})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(gradient_beside_probability, mallows_ratings, Family::mallows, "ratings")
    ->Args({10'000, 5})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(gradient_beside_probability, generalized_pairs, Family::generalized_mallows, "pairs")
    ->Args({100, 1})
    ->Args({100, 4})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(gradient_beside_probability, tree_pairs, Family::tree, "pairs")
    ->Args({100, 1})
    ->Args({60, 3})
    ->Apply(twenty_draws);
BENCHMARK_CAPTURE(gradient_beside_probability, tree_ratings, Family::tree, "ratings")
    ->Args({10'000, 5})
    ->Apply(twenty_draws);

// All pairs beside all ranks under a balanced tree of range(0) items, given range(1) pairs across its root.
void pairs_beside_ranks(benchmark::State& state) {
  const ThreadLimit one(1);
  const int items = static_cast<int>(state.range(0));
  double ranks = 0;
  double pairs = 0;
  for (Random random(1); [[maybe_unused]] auto round : state) {
    const Model model = brute_force::balanced_tree(items, random);
    std::vector<Chain> chains(state.range(1));
    for (Chain& chain : chains) chain = {{items / 2 + random.below(items / 2)}, {random.below(items / 2)}};
    const PartialOrder evidence(items, chains);
    ranks += processor_seconds_of([&] { return marginals(model, evidence, {.pairwise = false}); });
    const double seconds = processor_seconds_of([&] { return marginals(model, evidence, {.rank = false}); });
    state.SetIterationTime(seconds);
    pairs += seconds;
  }
  state.counters["ratio"] = pairs / ranks;
}
BENCHMARK(pairs_beside_ranks)
    ->Args({100, 1})
    ->Args({50, 2})
    ->Iterations(2)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

// range(0) voters who each rank a random 10 of 100 items.
void survey_on_all_threads(benchmark::State& state) {
  Dataset data{"survey", ItemNames(100)};
  for (int voter = 0; voter < state.range(0); ++voter)
    data.rows.push_back({generate_problem("subranking", 100, 10, 1, voter).evidence});
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(score(Model::mallows(100, 0.1), data));
}
BENCHMARK(survey_on_all_threads)->Arg(5000)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace

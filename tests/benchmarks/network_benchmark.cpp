// Elimination orders, the writers and readers, and the junction tree beside the solvers that are installed.
#include <benchmark/benchmark.h>

#include "fixtures/test_folder.hpp"
#include "mallownet/export.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/manifest.hpp"
#include "network/elimination.hpp"
#include "verify/ask.hpp"

using namespace mallownet;

namespace {

/// range(0) items with range(1) random pairs.
Problem problem_of(const benchmark::State& state) {
  return generate_problem("pairs", static_cast<int>(state.range(0)), static_cast<int>(state.range(1)), 1);
}

Compiled compiled_of(const benchmark::State& state) {
  return compile(problem_of(state), {Encoding::insertion});
}

ExportSummary export_to(const std::filesystem::path& path, const benchmark::State& state) {
  return export_problem(problem_of(state), {path}, {{Encoding::insertion}});
}

void min_fill(benchmark::State& state) {
  const Network network = compiled_of(state).network;
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(min_fill_cells(network));
  state.counters["variables"] = static_cast<double>(network.variables.size());
}
BENCHMARK(min_fill)->Args({12, 4})->Args({100, 40})->Unit(benchmark::kMicrosecond);

void width_report(benchmark::State& state) {
  const Compiled compiled = compiled_of(state);
  for ([[maybe_unused]] auto round : state)
    state.counters["treewidth"] = measure_width(compiled.network, {compiled.sweep_order}).treewidth_upper;
}
BENCHMARK(width_report)->Args({30, 6})->Args({1000, 100})->Unit(benchmark::kMillisecond);

/// Proves the treewidth of range(0) items in range(1) rankings.
void exact_treewidth(benchmark::State& state) {
  const Compiled compiled = compile(
      generate_problem("chains", static_cast<int>(state.range(0)), static_cast<int>(state.range(1)), 1),
      {Encoding::insertion});
  for ([[maybe_unused]] auto round : state) {
    const WidthReport report = measure_width(compiled.network, {.effort = 5});
    state.counters["lower"] = report.treewidth_lower;
    state.counters["upper"] = report.treewidth_upper;
  }
}
BENCHMARK(exact_treewidth)->Args({25, 3})->Args({30, 2})->Unit(benchmark::kMillisecond);

/// The whole call: planning, filling, formatting and the file system.
void export_file(benchmark::State& state, const char* name) {
  const testing::TestFolder folder;
  double bytes = 0;
  for ([[maybe_unused]] auto round : state) bytes += export_to(folder.path() / name, state).files[0].bytes;
  state.SetBytesProcessed(static_cast<std::int64_t>(bytes));
}
BENCHMARK_CAPTURE(export_file, uai, "x.uai")->Args({12, 4})->Args({100, 40})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(export_file, xmlbif, "x.bifxml")
    ->Args({12, 4})
    ->Args({100, 40})
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(export_file, bif, "x.bif")->Args({12, 4})->Args({100, 40})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(export_file, net, "x.net")->Args({12, 4})->Args({100, 40})->Unit(benchmark::kMillisecond);

void read_back(benchmark::State& state, const char* name) {
  const testing::TestFolder folder;
  const WrittenFile file = export_to(folder.path() / name, state).files[0];
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(load_network(file.path));
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(file.bytes));
}
BENCHMARK_CAPTURE(read_back, uai, "x.uai")->Args({100, 40})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_back, xmlbif, "x.bifxml")->Args({100, 40})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_back, bif, "x.bif")->Args({100, 40})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_back, net, "x.net")->Args({100, 40})->Unit(benchmark::kMillisecond);

/// From the file to the answer. An outside solver's time is that of its process.
void solve_file(benchmark::State& state, Task task, std::optional<Engine> engine) {
  const testing::TestFolder folder;
  const auto path = folder.path() / (engine == Engine::pyagrum ? "x.bifxml" : "x.uai");
  state.counters["cells"] = export_to(path, state).width.junction_tree_cells;
  for ([[maybe_unused]] auto round : state) {
    if (!engine) {
      benchmark::DoNotOptimize(solve(load_network(path).network, task));
      continue;
    }
    try {
      double seconds = 0;
      ask(built_in_solvers()[static_cast<int>(*engine)], task, path,
          {read_manifest(manifest_path(path)).outline}, 60, seconds, {});
    } catch (const InputError& error) {
      state.SkipWithError(error.what());
      break;
    }
  }
}

void solvable_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Args({30, 7})->Args({80, 5})->Unit(benchmark::kMillisecond)->UseRealTime();
}
BENCHMARK_CAPTURE(solve_file, PR, Task::probability, std::nullopt)->Apply(solvable_sizes);
BENCHMARK_CAPTURE(solve_file, MAR, Task::marginals, std::nullopt)->Apply(solvable_sizes);
BENCHMARK_CAPTURE(solve_file, MPE, Task::most_probable, std::nullopt)->Apply(solvable_sizes);
BENCHMARK_CAPTURE(solve_file, PR_by_merlin, Task::probability, Engine::merlin)->Apply(solvable_sizes);
BENCHMARK_CAPTURE(solve_file, PR_by_pyagrum, Task::probability, Engine::pyagrum)->Apply(solvable_sizes);

}  // namespace

// Reading problems and data sets, and writing rankings. Each runs at two or three sizes, ten times apart.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

#include "fixtures/test_folder.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/names.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet {
namespace {

constexpr int items = 20;

std::vector<Ranking> random_rankings(std::size_t count) {
  std::mt19937 random(std::random_device{}());
  std::vector<Ranking> rankings(count, Ranking(items));
  for (Ranking& ranking : rankings) {
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::shuffle(ranking, random);
  }
  return rankings;
}

// PrefLib where there is no layout.
std::string as_text(const std::vector<Ranking>& rankings, std::optional<Layout> layout) {
  std::ostringstream text;
  layout ? write_csv(text, rankings, ItemNames(items), *layout)
         : write_preflib(text, rankings, ItemNames(items));
  return std::move(text).str();
}

void read_problem_text(benchmark::State& state, bool as_tree) {
  Problem problem = generate_problem("ratings", static_cast<int>(state.range(0)), 50, std::random_device()());
  problem.model = problem.model.with_names(problem.names().all());
  if (as_tree) problem.model = Model::tree({problem.model.nodes().begin(), problem.model.nodes().end()});
  const std::string text = format_problem(problem);
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(parse_problem(text));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void read_rows(benchmark::State& state, std::optional<Layout> layout) {
  const testing::TestFolder folder;
  const std::string text = as_text(random_rankings(state.range(0)), layout);
  const auto path = folder.write(layout ? "data.csv" : "data.soc", text);
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(read_dataset(path, {.layout = layout}));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

// A voter of `long` rates twenty of a thousand items, and each match is a voter.
void read_narrow_rows(benchmark::State& state, Layout layout) {
  std::mt19937 random(std::random_device{}());
  std::string text = layout == Layout::matches ? "model_a,model_b,winner\n" : "voter,item,rating\n";
  for (int row = 0; row < state.range(0); ++row) {
    const auto item = random() % 50 * items + row % items;
    text += layout == Layout::matches ? fmt::format("m{},m{},model_{}\n", item, item + 1, "ab"[random() % 2])
                                      : fmt::format("{},m{},{}\n", row / items, item, random() % 5);
  }
  const testing::TestFolder folder;
  const auto path = folder.write("data.csv", text);
  for ([[maybe_unused]] auto turn : state)
    benchmark::DoNotOptimize(read_dataset(path, {Unlisted::unknown, layout}));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void write_rows(benchmark::State& state, std::optional<Layout> layout) {
  const std::vector<Ranking> rankings = random_rankings(state.range(0));
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(as_text(rankings, layout));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void two_sizes(benchmark::internal::Benchmark* run) {
  run->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(read_problem_text, reference, false)->Apply(two_sizes);
BENCHMARK_CAPTURE(read_problem_text, tree, true)->Apply(two_sizes);
BENCHMARK_CAPTURE(read_rows, preflib, std::nullopt)->Apply(two_sizes);
BENCHMARK_CAPTURE(read_rows, orders, Layout::orders)->Apply(two_sizes);
BENCHMARK_CAPTURE(read_rows, ranks, Layout::ranks)->Apply(two_sizes);
BENCHMARK_CAPTURE(read_narrow_rows, long, Layout::long_form)->Apply(two_sizes)->Arg(1'000'000);
BENCHMARK_CAPTURE(read_narrow_rows, matches, Layout::matches)->Apply(two_sizes)->Arg(1'000'000);
BENCHMARK_CAPTURE(write_rows, preflib, std::nullopt)->Apply(two_sizes);
BENCHMARK_CAPTURE(write_rows, orders, Layout::orders)->Apply(two_sizes);

}  // namespace
}  // namespace mallownet

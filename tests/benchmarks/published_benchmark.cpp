// The README's two ratios: mallownet beside the published recursion, and its networks beside the published
// construction. Both run on the same problems, which `generate` draws. The row "all" has the geometric means.
#include <benchmark/benchmark.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <optional>

#include "mallownet/compile.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"
#include "ranking/relations.hpp"
#include "support/sequences.hpp"

using namespace mallownet;

namespace {

constexpr double baseline_limit = 3;  // Seconds. A problem that takes the baseline longer is left out.
constexpr int problems_per_row = 5;

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// The cover-width recursion of Kenig and others (2018), written plainly. Items are inserted from left to
// right. A state gives the position of each item that still has a neighbour to come in the Hasse diagram. To
// be fair to it, the states are in a fast hash map, it stops at the last named item, and an item that is not
// tracked takes a whole gap at a time.
class PublishedRecursion {
 public:
  explicit PublishedRecursion(const Problem& problem)
      : q_(std::exp(-problem.model.thetas()[0])),
        arcs_(Relations(problem.evidence).hasse_diagram()),
        last_neighbour_(problem.model.size(), -1) {
    for (const auto& [a, b] : arcs_) {
      last_neighbour_[a] = std::max(last_neighbour_[a], b);
      last_neighbour_[b] = std::max(last_neighbour_[b], a);
    }
  }

  /// Nothing if it passes the time limit, or tracks too many items.
  std::optional<double> log_probability() {
    const double deadline = processor_seconds() + baseline_limit;
    Layer layer{{State{}, 1.0}};
    for (Item item = 0; item <= std::ranges::max(last_neighbour_); ++item) {
      if (tracked_.size() == State().size()) return std::nullopt;
      Layer next;
      prepare(item);
      for (std::size_t done = 0; const auto& [state, weight] : layer) {
        if (++done % 4096 == 0 && processor_seconds() > deadline) return std::nullopt;
        insert(item, state, weight, next);
      }
      layer = std::move(next);
      std::erase_if(tracked_, [&](Item old) { return last_neighbour_[old] <= item; });
      if (last_neighbour_[item] > item) tracked_.push_back(item);
    }
    return std::log(layer.begin()->second);
  }

 private:
  using State = std::array<std::uint8_t, 16>;
  struct Hash {
    std::size_t operator()(const State& state) const {
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(state.data()), state.size()});
    }
  };
  using Layer = tsl::robin_map<State, double, Hash>;

  void prepare(Item item) {
    sums_.assign(1, 0);  // sums_[s] is the weight of the slots before s.
    for (int slot = 0; slot <= item; ++slot) sums_.push_back(sums_.back() + std::pow(q_, item - slot));
    signs_.clear();
    for (const Item old : tracked_)
      signs_.push_back(contains(arcs_, std::pair(old, item)) - contains(arcs_, std::pair(item, old)));
  }

  void insert(Item item, const State& state, double weight, Layer& next) const {
    int first = 0;
    int end = item + 1;
    for (std::size_t t = 0; t < tracked_.size(); ++t) {
      if (signs_[t] > 0) first = std::max(first, state[t] + 1);
      if (signs_[t] < 0) end = std::min(end, state[t] + 1);
    }
    const bool is_tracked = last_neighbour_[item] > item;
    for (int slot = first, stop = 0; slot < end; slot = stop) {
      stop = is_tracked ? slot + 1 : end;
      State moved{};
      std::size_t kept = 0;
      for (std::size_t t = 0; t < tracked_.size(); ++t) {
        if (state[t] >= slot) stop = std::min(stop, state[t] + 1);
        if (last_neighbour_[tracked_[t]] > item) moved[kept++] = state[t] + (state[t] >= slot);
      }
      if (is_tracked) moved[kept] = slot;
      next[moved] += weight * (sums_[stop] - sums_[slot]) / sums_.back();
    }
  }

  double q_;
  std::vector<std::pair<Item, Item>> arcs_;
  std::vector<Item> last_neighbour_;
  std::vector<Item> tracked_;
  std::vector<double> sums_;
  std::vector<int> signs_;  // By tracked item: 1 if it beats the new one, and -1 if it loses.
};

struct GeometricMean {
  double logs = 0;
  int count = 0;

  void add(double ratio) { logs += std::log(ratio), ++count; }
  double value() const { return count == 0 ? 0 : std::exp(logs / count); }
};

struct Ratios {
  GeometricMean faster;
  GeometricMean smaller;

  void report(benchmark::State& state) const {
    state.counters["times_faster"] = faster.value();
    state.counters["baseline_finished"] = faster.count;
    state.counters["times_smaller"] = smaller.value();
    state.counters["problems"] = smaller.count;
  }
};

Ratios of_all_rows;

double cost_of(const Problem& problem, Encoding encoding) {
  const Network network = compile(problem, {.encoding = encoding, .names_states = false}).network;
  return table_entries(network) + min_fill_cells(network);
}

void published(benchmark::State& state, const char* family, int items, int size) {
  const ThreadLimit one(1);
  Ratios row;
  for (std::uint64_t index = 0; [[maybe_unused]] auto round : state) {
    const Problem problem = generate_problem(family, items, size, 1, index++);
    const double smaller = cost_of(problem, Encoding::paper) / cost_of(problem, Encoding::automatic);
    for (Ratios* ratios : {&row, &of_all_rows}) ratios->smaller.add(smaller);

    const double start = processor_seconds();
    const double ours = log_probability(problem.model, problem.evidence);
    const double middle = processor_seconds();
    const std::optional<double> theirs = PublishedRecursion(problem).log_probability();
    if (!theirs) continue;
    const double faster = (processor_seconds() - middle) / (middle - start);
    if (std::abs(*theirs - ours) > 1e-9) return state.SkipWithError("the two answers differ");
    for (Ratios* ratios : {&row, &of_all_rows}) ratios->faster.add(faster);
  }
  row.report(state);
}
BENCHMARK_CAPTURE(published, pairs_30_6, "pairs", 30, 6)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, pairs_80_4, "pairs", 80, 4)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, subranking_50_8, "subranking", 50, 8)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, click_60_6, "click", 60, 6)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, local_60_30, "local", 60, 30)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, survey_14_14, "survey", 14, 14)->Iterations(problems_per_row);
BENCHMARK_CAPTURE(published, chains_20_3, "chains", 20, 3)->Iterations(problems_per_row);

void all(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) of_all_rows.report(state);
}
BENCHMARK(all)->Iterations(1);

}  // namespace

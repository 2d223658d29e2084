#include "learn/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <unordered_map>

#include "mallownet/error.hpp"
#include "support/units.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

std::string describe(const Dataset& data, const Row& row, const Cost& cost) {
  const std::string voter = row.voter.empty() ? "" : fmt::format(", voter {}", row.voter);
  if (!std::isfinite(cost.seconds))
    return fmt::format("\n  {}:{}{}: has too many states to count", data.source, row.line, voter);
  return fmt::format("\n  {}:{}{}: needs at least {} and {}", data.source, row.line, voter,
                     show_seconds(cost.seconds), show_bytes(cost.memory_bytes));
}

}  // namespace

std::size_t OrderHash::operator()(const PartialOrder& order) const {
  std::size_t hash = 0;
  for (const Chain& chain : order.chains())
    for (const Group& group : chain) {
      for (const Item item : group) hash = (hash + item + 1) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 29;
    }
  return hash;
}

DistinctRows::DistinctRows(const Dataset& data) {
  std::unordered_map<std::reference_wrapper<const PartialOrder>, std::size_t, OrderHash,
                     std::equal_to<PartialOrder>>
      kinds(data.rows.size());
  for (const Row& row : data.rows) {
    const auto [kind, is_new] = kinds.try_emplace(row.order, size());
    if (is_new) {
      rows.push_back(&row);
      voters.push_back(0);
    }
    voters[kind->second] += static_cast<double>(row.count);
    kind_of_row.push_back(kind->second);
  }
}

bool is_within(const Cost& cost, const Resources& resources) {
  return cost.seconds <= resources.seconds && cost.memory_bytes <= resources.memory_bytes;
}

Cost total_cost(std::span<const Priced> rows) {
  Cost total;
  for (const Priced& row : rows)
    total = {total.seconds + row.cost.seconds, std::max(total.memory_bytes, row.cost.memory_bytes)};
  return total;
}

// Rows run in waves of like memory. Each of a wave's lanes holds one row at a time, which a plain parallel
// loop would not promise: a thread that waits inside one row may start another.
void run_rows(std::span<const Cost> costs, const Resources& resources,
              const std::function<void(std::size_t)>& task) {
  double seconds = 0;
  for (const Cost& cost : costs) seconds += cost.seconds;
  const int threads = seconds < 1e-3 ? 1 : thread_count();
  std::vector<std::vector<std::size_t>> by_lanes(threads + 1);
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const double room = resources.memory_bytes / std::max(costs[i].memory_bytes, 1.0);
    by_lanes[static_cast<int>(std::clamp<double>(room, 1, threads))].push_back(i);
  }
  std::atomic<double> done = 0;
  for (int lanes = 1; lanes <= threads; ++lanes) {
    const std::vector<std::size_t>& wave = by_lanes[lanes];
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min<std::size_t>(lanes, wave.size()), [&](std::size_t) {
      try {
        for (std::size_t i = next++; i < wave.size(); i = next++) {
          task(wave[i]);
          if (resources.progress && seconds > 0.01)
            resources.progress(std::min((done += costs[wave[i]].seconds) / seconds, 0.999));
        }
      } catch (...) {
        next = wave.size();
        throw;
      }
    });
  }
}

void solve_rest(std::span<Priced> rows, const Resources& resources,
                const std::function<double(std::size_t)>& solve) {
  std::vector<std::size_t> open;
  std::vector<Cost> costs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].log_probability) continue;
    open.push_back(i);
    costs.push_back(rows[i].cost);
  }
  run_rows(costs, resources, [&](std::size_t j) { rows[open[j]].log_probability = solve(open[j]); });
}

std::vector<Priced> require_within_reach(const Dataset& data, const DistinctRows& distinct,
                                         const std::function<Priced(const PartialOrder&)>& price,
                                         const Resources& resources) {
  constexpr int most_named = 10;
  constexpr std::size_t most_in_batch = 2048;
  std::vector<Priced> rows(distinct.size());
  std::string named;
  int count = 0;
  // A hopeless row is slow to price, so batches start small and stop once enough rows can be named.
  std::size_t priced = 0;
  while (priced < rows.size() && count < most_named) {
    if (resources.progress)
      resources.progress(static_cast<double>(priced) / static_cast<double>(rows.size()));
    const std::size_t batch = std::min({rows.size() - priced, priced + most_named, most_in_batch});
    parallel_for(batch, [&](std::size_t i) { rows[priced + i] = price(distinct.rows[priced + i]->order); });
    for (const std::size_t end = priced + batch; priced < end; ++priced)
      if (!is_within(rows[priced].cost, resources) && count++ < most_named)
        named += describe(data, *distinct.rows[priced], rows[priced].cost);
  }
  if (resources.progress) resources.progress(1);
  if (count > most_named || priced < rows.size()) named += "\n  Later rows are not listed.";
  if (count > 0)
    throw LimitError(fmt::format("these rows are beyond exact reach, where the limits are {} and {}:{}",
                                 show_seconds(resources.seconds), show_bytes(resources.memory_bytes), named));
  if (const double seconds = total_cost(rows).seconds; seconds > resources.seconds)
    throw LimitError(fmt::format("{}: the exact likelihood would take about {}, past the limit of {}",
                                 data.source, show_seconds(seconds), show_seconds(resources.seconds)));
  return rows;
}

}  // namespace mallownet

#include "work/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <vector>

#include "support/large_pages.hpp"
#include "work/costs.hpp"

namespace mallownet {

ThreadLimit::ThreadLimit(int threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads)) {
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);  // Small jobs never pay for starting the pool.
  if (count > 1) tbb::parallel_for(std::size_t{0}, count, task);
}

// Tasks run in waves of like memory. Each of a wave's lanes holds one task at a time, which a plain parallel
// loop would not promise: a thread that waits inside one task may start another.
void run_within_memory(std::span<const Cost> costs, double memory_bytes,
                       const std::function<void(std::size_t, int)>& task) {
  const double seconds = total_cost(costs).seconds;
  const int threads = seconds < costs::worth_threads ? 1 : thread_count();
  std::vector<std::vector<std::size_t>> by_lanes(threads + 1);
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const double room = memory_bytes / std::max(costs[i].memory_bytes, 1.0);
    by_lanes[static_cast<int>(std::clamp<double>(room, 1, threads))].push_back(i);
  }
  for (int lanes = 1; lanes <= threads; ++lanes) {
    const std::vector<std::size_t>& wave = by_lanes[lanes];
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min<std::size_t>(lanes, wave.size()), [&](std::size_t lane) {
      const ReuseBlocks reuse;
      try {
        for (std::size_t i = next++; i < wave.size(); i = next++) task(wave[i], static_cast<int>(lane));
      } catch (...) {
        next = wave.size();
        throw;
      }
    });
  }
}

void for_each_share(std::size_t draws, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, Random&)>& task) {
  constexpr std::size_t share = 8192;
  parallel_for((draws + share - 1) / share, [&](std::size_t index) {
    Random random(seed, index);
    task(index * share, std::min(draws, (index + 1) * share), random);
  });
}

int thread_count() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace mallownet

#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "mallownet/resources.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// Calls task(0), ..., task(count - 1) in any order, on any threads. It nests, and passes exceptions on.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// The seconds of all, and the memory of the largest.
inline Cost total_cost(std::span<const Cost> costs) {
  Cost total;
  for (const Cost& cost : costs) total = total.then(cost);
  return total;
}

/// Calls task(i, lane) for each cost, as many at once as fit in `memory_bytes` together. No two that run at
/// once have the same lane, which is below thread_count().
void run_within_memory(std::span<const Cost> costs, double memory_bytes,
                       const std::function<void(std::size_t, int)>& task);

/// Calls task(begin, end, random) in parallel on fixed shares of the draws, each with its own stream.
void for_each_share(std::size_t draws, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, Random&)>& task);

/// How many tasks can run at once.
int thread_count();

}  // namespace mallownet

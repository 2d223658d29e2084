#include "work/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mallownet/error.hpp"
#include "support/units.hpp"
#include "work/parallel.hpp"

namespace mallownet {

Meter::Meter(const Cost& cost, const Resources& resources) : resources_(resources), total_(cost.seconds) {
  if (fits(cost, {resources.seconds, resources.memory_bytes})) return;
  if (!std::isfinite(cost.seconds)) throw LimitError("the exact answer has too many states to count");
  throw LimitError(fmt::format(
      "the exact answer is predicted to take {} and {} of memory, or more; the limits are {} and {}",
      show_seconds(cost.seconds), show_bytes(cost.memory_bytes), show_seconds(resources.seconds),
      show_bytes(resources.memory_bytes)));
}

void Meter::require_memory(double bytes) const {
  if (bytes > memory_bytes())
    throw LimitError(fmt::format("the exact answer needs at least {} of memory; the limit is {}",
                                 show_bytes(bytes), show_bytes(memory_bytes())));
}

void Meter::advance(double seconds) {
  if (resources_.progress) resources_.progress(std::min((done_ += seconds) / total_, 1.0));
}

void for_each_share(std::size_t draws, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, Random&)>& task) {
  constexpr std::size_t share = 8192;
  parallel_for((draws + share - 1) / share, [&](std::size_t index) {
    Random random(seed, index);
    task(index * share, std::min(draws, (index + 1) * share), random);
  });
}

}  // namespace mallownet

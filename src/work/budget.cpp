#include <fmt/format.h>

#include "mallownet/error.hpp"
#include "mallownet/resources.hpp"
#include "support/text.hpp"

namespace mallownet {

void Resources::require(const Cost& need, std::string_view what) const {
  if (need.fits(limit())) return;
  std::string message = fmt::format("{} needs at least {} of memory; the limit is {}", what,
                                    show_bytes(need.memory_bytes), show_bytes(memory_bytes));
  if (need.seconds > 0)
    message = fmt::format("{} is predicted to take {} and {} of memory, or more; the limits are {} and {}",
                          what, show_seconds(need.seconds), show_bytes(need.memory_bytes),
                          show_seconds(seconds), show_bytes(memory_bytes));
  if (!std::isfinite(need.seconds)) message = fmt::format("{} has too many states to count", what);
  if (need.memory_bytes > memory_bytes)
    throw LimitError(message, Setting::memory, need.memory_bytes, memory_bytes);
  throw LimitError(message, Setting::seconds, need.seconds, seconds);
}

void Budget::advance(double work) const {
  if (!start_ && !resources_.progress) return;
  const double done = start_ ? std::chrono::duration<double>(Clock::now() - *start_).count() : done_ += work;
  if (start_ && done >= work_) throw OutOfTime();
  if (resources_.progress) resources_.progress(done < work_ ? done / work_ : 1);
}

Resources Budget::share(double work, const Cost& limit) const {
  Resources inner{.memory_bytes = std::min(resources_.memory_bytes, limit.memory_bytes),
                  .seconds = std::min(resources_.seconds, limit.seconds)};
  if (!start_ && !resources_.progress) return inner;
  // Threads report out of order, so only a new high counts.
  inner.progress = [this, work, highest = std::make_shared<std::atomic<double>>(0)](double done) {
    double before = *highest;
    while (done > before && !highest->compare_exchange_weak(before, done)) continue;
    advance(work * std::max(done - before, 0.0));
  };
  return inner;
}

}  // namespace mallownet

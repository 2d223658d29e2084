#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "mallownet/inference.hpp"
#include "numeric/semiring.hpp"

namespace mallownet {

/// Holds running work to its memory, and reports its progress against the predicted seconds.
class Meter {
 public:
  /// Throws LimitError if `cost` is past `resources`.
  Meter(const Cost& cost, const Resources& resources);

  double memory_bytes() const { return resources_.memory_bytes; }
  void require_memory(double bytes) const;
  void advance(double seconds);

 private:
  const Resources& resources_;
  double total_;
  std::atomic<double> done_ = 0;
};

/// Work that is planned and priced. If the cost is past the limit that it was planned under, the cost is a
/// lower bound and the work may be missing.
template <class Answer>
struct Job {
  Cost cost{HUGE_VAL, HUGE_VAL};
  std::function<Answer(Meter&)> run{};
};

inline bool fits(const Cost& cost, const Cost& limit) {
  return cost.seconds <= limit.seconds && cost.memory_bytes <= limit.memory_bytes;
}

struct DrawRequest {
  std::size_t count = 1;
  std::uint64_t seed = 0;
  bool likeliest = false;  ///< The mode instead of draws.
};

/// Calls task(begin, end, random) in parallel on fixed shares of the draws, each with its own stream.
void for_each_share(std::size_t draws, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, Random&)>& task);

}  // namespace mallownet

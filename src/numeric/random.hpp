#pragma once

#include <cstdint>
#include <random>

namespace mallownet {

/// The standard fixes the engine's output but not its distributions', so a seed gives the same draws
/// everywhere only through these. Parallel work takes one stream for each fixed share of it.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(std::mt19937_64(seed)() + stream * 0x9E3779B97F4A7C15U) {}

  std::uint64_t bits() { return engine_(); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53; }
  /// In 0..count-1.
  int below(int count) { return static_cast<int>(uniform() * count); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mallownet

#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

namespace mallownet {

/// SplitMix64 (Steele, Lea and Flood 2014), which is several times faster than the standard's engines and
/// free to seed. The standard does not fix its distributions' output, so a seed gives the same draws
/// everywhere only through these. Parallel work takes one stream for each fixed share of it.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed + gamma) + stream)) {}

  std::uint64_t bits() { return mix(state_ += gamma); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53; }
  /// Standard normal, by Box and Muller.
  double normal() {
    const double radius = std::sqrt(-2 * std::log1p(-uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// In 0..count-1.
  int below(int count) { return static_cast<int>(uniform() * count); }

  /// An index, by shares that sum to 1. Rounding never picks one whose share is 0.
  int by_share(std::span<const double> shares) {
    int picked = 0;
    double left = uniform();
    for (int i = 0; i < std::ssize(shares) && left >= 0; left -= shares[i++])
      if (shares[i] > 0) picked = i;
    return picked;
  }

  /// Each bit of the result depends on all of `x`.
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
  }

 private:
  static constexpr std::uint64_t gamma = 0x9E3779B97F4A7C15U;

  std::uint64_t state_;
};

}  // namespace mallownet

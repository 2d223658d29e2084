#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "numeric/random.hpp"
#include "numeric/wide.hpp"

namespace mallownet {

/// A random sample of the states of one layer of a sweep, with weights whose expectation is the exact layer.
///
/// Every successor of every particle is added, and equal ones add up. Then the promising are kept as they
/// are, and the rest at random with their weights raised to match (Fearnhead and Clifford 2003). So an
/// estimate is unbiased, and tends to the exact answer as the particles cover the states that matter.
template <class Number>
class Beam {
 public:
  using Key = std::span<const Number>;

  /// Empties it, for keys of `width` numbers and at most `room` states.
  void reset(std::size_t width, std::size_t room) {
    width_ = width;
    keys_.clear();
    weights_.clear();
    index_.assign(std::bit_ceil(room + room / 2 + 1), 0);
  }

  /// Returns whether the state is new, and so the last.
  bool add(Key key, Wide weight) {
    std::uint64_t hash = 0;
    for (const Number number : key)
      hash = (hash + number + (std::uint64_t{number} >> 32)) * 0x9E3779B97F4A7C15U;
    for (std::size_t at = hash >> 32;; ++at) {
      std::uint32_t& entry = index_[at & (index_.size() - 1)];
      if (entry == 0) {
        for (const Number number : key) keys_.push_back(number);
        weights_.push_back(weight);
        entry = static_cast<std::uint32_t>(size());
        return true;
      }
      if (std::equal(key.begin(), key.end(), &keys_.data()[(entry - 1) * width_], std::equal_to())) {
        weights_[entry - 1] += weight;
        return false;
      }
    }
  }

  std::size_t size() const { return weights_.size(); }
  Key key(std::size_t state) const { return Key(keys_).subspan(state * width_, width_); }
  Wide weight(std::size_t state) const { return weights_[state]; }

  /// The states to go on with, about `particles` of them. `promise` guesses the logarithm of what lies ahead
  /// of each.
  std::vector<std::size_t> thin(std::vector<double> promise, std::size_t particles, Random& random) {
    std::vector<std::size_t> kept(size() <= particles ? size() : 0);
    std::iota(kept.begin(), kept.end(), 0);
    if (!kept.empty()) return kept;

    constexpr double flattening = 0.8;  // The promise is only a guess, so more of the tails are kept.
    std::vector<double> priorities = std::move(promise);
    for (std::size_t state = 0; state < size(); ++state) priorities[state] += log(weights_[state]);
    const double top = std::ranges::max(priorities);
    for (double& priority : priorities) priority = std::exp(std::max(flattening * (priority - top), -600.0));
    const double threshold = threshold_for(priorities, particles);

    double credit = random.uniform();  // Systematic sampling.
    for (std::size_t state = 0; state < size(); ++state) {
      if (const double chance = priorities[state] / threshold; chance < 1) {
        if ((credit += chance) < 1) continue;
        credit -= 1;
        weights_[state] /= chance;
      }
      kept.push_back(state);
    }
    return kept;
  }

 private:
  // The value t at which the sum of min(1, priority / t) is nearly `particles`, approached from above.
  static double threshold_for(const std::vector<double>& priorities, std::size_t particles) {
    double threshold = HUGE_VAL;
    for (double expected = 0; expected < 0.9 * particles;) {
      double rest = 0;
      std::size_t certain = 0;
      for (const double priority : priorities) {
        rest += priority < threshold ? priority : 0;
        certain += priority >= threshold;
      }
      expected = certain + rest / threshold;
      if (certain < particles) threshold = rest / (particles - certain);
    }
    return threshold;
  }

  std::size_t width_ = 0;
  std::vector<Number> keys_;
  std::vector<Wide> weights_;
  std::vector<std::uint32_t> index_;  // Open addressing.
};

}  // namespace mallownet

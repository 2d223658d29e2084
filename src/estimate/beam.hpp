#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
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
  void reset(std::size_t width, std::size_t room);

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
  std::vector<std::size_t> thin(std::vector<double> promise, std::size_t particles, Random& random);

 private:
  std::size_t width_ = 0;
  std::vector<Number> keys_;
  std::vector<Wide> weights_;
  std::vector<std::uint32_t> index_;  // Open addressing.
};

}  // namespace mallownet

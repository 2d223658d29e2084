#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>

#include "numeric/random.hpp"
#include "numeric/wide.hpp"

// The scalars that a sweep runs on: double and Wide add up rankings, and Best keeps the likeliest.
// Each has S{} as its zero, + and *, from_log and log.
namespace mallownet {

/// A weight kept as its logarithm, whose sum is the maximum.
struct Best {
  double logarithm = -HUGE_VAL;

  friend Best operator+(Best a, Best b) { return {std::max(a.logarithm, b.logarithm)}; }
  friend Best operator*(Best a, Best b) { return {a.logarithm + b.logarithm}; }
  friend Best operator/(Best a, Best b) { return {a.logarithm - b.logarithm}; }
  Best& operator+=(Best other) { return *this = *this + other; }
  Best& operator*=(Best other) { return *this = *this * other; }
  friend double log(Best x) { return x.logarithm; }
  auto operator<=>(const Best&) const = default;
};

using std::log;

template <class S>
S from_log(double logarithm) {
  if constexpr (std::is_same_v<S, double>) return std::exp(logarithm);
  if constexpr (std::is_same_v<S, Wide>) return Wide::exp(logarithm);
  if constexpr (std::is_same_v<S, Best>) return Best{logarithm};
}

/// A sweep in doubles loses under 1e-308 an operation to underflow, which cannot harm an answer above this.
constexpr double least_safe_log = -644;  // ln 1e-280

/// Unwinds work in doubles whose numbers have left their range, so that it can be done again in Wide.
struct OutOfRange {};

/// Draws an index from running totals of weights. For Best it is the index of the first maximum.
template <class S>
std::size_t pick(std::span<const S> totals, Random& random) {
  if constexpr (!std::is_same_v<S, Best>) {
    const auto found = std::upper_bound(totals.begin(), totals.end(), totals.back() * S(random.uniform()));
    if (found != totals.end()) return found - totals.begin();
  }
  return std::lower_bound(totals.begin(), totals.end(), totals.back()) - totals.begin();
}

}  // namespace mallownet

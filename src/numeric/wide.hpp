#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace mallownet {

/// A number >= 0 with a double's precision and a 64-bit exponent, for sums and products that a double would
/// round to 0. It is mantissa * 2^exponent with the mantissa in [1, 2), or 0 with the least exponent.
class Wide {
 public:
  Wide() = default;
  Wide(double value) {        // Implicit, so that one template serves both scalars.
    constexpr int lift = 64;  // Makes a subnormal number normal.
    *this = value < 1 ? Wide(value * two_to_the(lift), -lift) : Wide(value, 0);
  }

  static Wide exp(double logarithm) {
    if (logarithm < -1e15) return {};  // Keeps sums of exponents far from overflow.
    const double twos = std::floor(logarithm / std::numbers::ln2);
    return {std::exp(std::fma(-twos, std::numbers::ln2, logarithm)), static_cast<std::int64_t>(twos)};
  }

  friend double log(Wide x) { return std::log(x.mantissa_) + x.exponent_ * std::numbers::ln2; }
  /// Raises FE_UNDERFLOW if, and only if, digits are lost.
  explicit operator double() const {
    if (std::abs(exponent_) >= bias) return mantissa_ == 0 ? 0 : std::scalbln(mantissa_, exponent_);
    return mantissa_ * two_to_the(exponent_);
  }

  friend Wide operator*(Wide a, Wide b) { return {a.mantissa_ * b.mantissa_, a.exponent_ + b.exponent_}; }
  friend Wide operator/(Wide a, Wide b) { return {a.mantissa_ / b.mantissa_, a.exponent_ - b.exponent_}; }
  friend Wide operator+(Wide a, Wide b) {
    const std::int64_t top = a.exponent_ > b.exponent_ ? a.exponent_ : b.exponent_;
    return {a.mantissa_ * half_to_the(top - a.exponent_) + b.mantissa_ * half_to_the(top - b.exponent_), top};
  }
  Wide& operator*=(Wide other) { return *this = *this * other; }
  Wide& operator/=(Wide other) { return *this = *this / other; }
  Wide& operator+=(Wide other) { return *this = *this + other; }

  auto operator<=>(const Wide&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.

 private:
  static constexpr std::int64_t least_exponent = INT64_MIN / 4;
  static constexpr int bias = 1023;
  static constexpr int mantissa_bits = 52;

  // Moves the exponent of a normal double into our own.
  Wide(double mantissa, std::int64_t exponent) {
    if (mantissa == 0) return;
    const auto bits = std::bit_cast<std::int64_t>(mantissa);
    const std::int64_t excess = (bits >> mantissa_bits) - bias;
    exponent_ = exponent + excess;
    mantissa_ = std::bit_cast<double>(bits - (excess << mantissa_bits));
  }

  static double two_to_the(std::int64_t n) { return std::bit_cast<double>((bias + n) << mantissa_bits); }
  static double half_to_the(std::int64_t n) { return n < 64 ? two_to_the(-n) : 0; }

  std::int64_t exponent_ = least_exponent;
  double mantissa_ = 0;
};

}  // namespace mallownet

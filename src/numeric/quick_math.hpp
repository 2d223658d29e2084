#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

// Functions to four or five digits, without branches or calls, so that loops over them vectorise.
namespace mallownet {

/// e^x for x <= 0, but never below e^-80.
inline float quick_exp(float x) {
  constexpr float rounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  // Negative floats grow in size with their bits, and a compiler vectorises a minimum of integers.
  const auto size = std::min(std::bit_cast<std::uint32_t>(x) << 1, std::bit_cast<std::uint32_t>(80.0F) << 1);
  const float twos = std::bit_cast<float>(size >> 1) * -std::numbers::log2e_v<float>;
  const float whole = twos + rounder;
  const float r = (twos - (whole - rounder)) * std::numbers::ln2_v<float>;
  const float series = 1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24))));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(series) +
                              (std::bit_cast<std::uint32_t>(whole) << 23));
}

/// ln x, for a normal x > 0. It is k ln 2 + 2 atanh(s), with a small s.
inline float quick_log(float x) {
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t twos = (bits - std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const auto rest = std::bit_cast<float>(bits - (twos << 23));
  const float s = (rest - 1) / (rest + 1);
  return static_cast<float>(twos) * std::numbers::ln2_v<float> +
         s * (2 + s * s * (2.0F / 3 + s * s * (2.0F / 5)));
}

}  // namespace mallownet

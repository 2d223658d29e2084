#pragma once

#include <array>
#include <cstddef>

#include "numeric/semiring.hpp"

namespace mallownet {

/// The doubles in a vector register.
constexpr int lanes = 4;

constexpr int padded(int length) { return (length + lanes - 1) & -lanes; }

/// What the processor takes in one go, at any address.
template <class S>
struct Packet {
  using Value = S;
  static constexpr int count = 1;
  S value;

  static S sum(const S& cells) { return cells; }
};

template <>
struct [[gnu::packed, gnu::may_alias]] Packet<double> {
  using Value [[gnu::vector_size(lanes * sizeof(double))]] = double;
  static constexpr int count = lanes;
  Value value;

  static double sum(const Value& cells) { return (cells[0] + cells[2]) + (cells[1] + cells[3]); }
};

template <class S>
const Packet<S>& packet(const S* cells) {
  return *reinterpret_cast<const Packet<S>*>(cells);
}

template <class S>
Packet<S>& packet(S* cells) {
  return *reinterpret_cast<Packet<S>*>(cells);
}

/// Calls visit(x, mask) for the packet at each x of a line. The mask is 1, or 0 in the cells past `length`.
template <class S, class Visit>
void for_each_packet(std::size_t length, const Visit& visit) {
  std::size_t x = 0;
  for (const S one = from_log<S>(0); x + Packet<S>::count <= length; x += Packet<S>::count) visit(x, one);
  if constexpr (Packet<S>::count > 1) {
    static constexpr std::array<S, 2 * lanes> edge{1, 1, 1, 1};
    if (x == length) return;
    const typename Packet<S>::Value mask = packet(&edge[lanes - (length - x)]).value;
    visit(x, mask);
  }
}

/// Both lines are padded to whole packets.
template <class S>
void add_scaled(S* to, const S* from, std::size_t length, S scale) {
  for_each_packet<S>(length, [=](std::size_t x, const auto& mask) {
    packet(to + x).value += packet(from + x).value * (mask * scale);
  });
}

/// `length` is a whole number of packets.
template <class S>
S dot(const S* a, const S* b, std::size_t length) {
  typename Packet<S>::Value sum{};
  for (std::size_t x = 0; x < length; x += Packet<S>::count) sum += packet(a + x).value * packet(b + x).value;
  return Packet<S>::sum(sum);
}

/// Both sides of `from` are whole packets.
template <class S>
void transpose(const S* from, std::ptrdiff_t rows, std::ptrdiff_t columns, S* to) {
  for (std::ptrdiff_t r = 0; r < rows; r += Packet<S>::count)
    for (std::ptrdiff_t c = 0; c < columns; c += Packet<S>::count) {
      const S* in = from + r * columns + c;
      S* out = to + c * rows + r;
      if constexpr (Packet<S>::count == 1) {
        *out = *in;
      } else {
        using Value = typename Packet<S>::Value;
        const Value row[] = {packet(in).value, packet(in + columns).value, packet(in + 2 * columns).value,
                             packet(in + 3 * columns).value};
        const Value even[] = {__builtin_shufflevector(row[0], row[1], 0, 4, 2, 6),
                              __builtin_shufflevector(row[2], row[3], 0, 4, 2, 6)};
        const Value odd[] = {__builtin_shufflevector(row[0], row[1], 1, 5, 3, 7),
                             __builtin_shufflevector(row[2], row[3], 1, 5, 3, 7)};
        packet(out).value = __builtin_shufflevector(even[0], even[1], 0, 1, 4, 5);
        packet(out + rows).value = __builtin_shufflevector(odd[0], odd[1], 0, 1, 4, 5);
        packet(out + 2 * rows).value = __builtin_shufflevector(even[0], even[1], 2, 3, 6, 7);
        packet(out + 3 * rows).value = __builtin_shufflevector(odd[0], odd[1], 2, 3, 6, 7);
      }
    }
}

}  // namespace mallownet

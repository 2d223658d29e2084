#pragma once

#include <algorithm>
#include <cassert>
#include <utility>

#include "numeric/packet.hpp"
#include "sweep/insertion/slot_weights.hpp"

// The kernels that change which items are marked. Each adds to `to`, a line at a time. None subtracts:
// differences would cancel.
namespace mallownet {

/// Calls visit(p) for each placement p of the marks after `mark`.
template <class Visit>
void for_each_later_placement(int size, int width, int mark, const Visit& visit) {
  Positions p = Positions::first(size, width);
  do visit(std::as_const(p));
  while (p.advance(mark + 1, width));
}

template <class S>
struct MarkKernels {
  const Simplex& simplex;
  const SlotWeights<S>& weights;
  S factor;

  /// Sums over the positions of one mark.
  void drop(Slab<const S> from, int mark, S* to) const {
    assert(mark >= 0 && mark < from.width && from.cells != to);
    for_each_later_placement(from.size, from.width, mark, [&](const Positions& p) {
      const S* in = from.cells + simplex.sum(p, mark + 1, p.width);
      S* out = to + simplex.sum(p, mark + 1, p.width, -1);
      if (mark == 0) {
        typename Packet<S>::Value sum{};
        for (int x = 0; x < p.at[1]; x += Packet<S>::count) sum += packet(in + x).value;
        *out += Packet<S>::sum(sum);
        return;
      }
      for (int position = mark; position < p.at[mark + 1]; ++position)
        add_scaled(out, in + simplex.offset(mark, position), simplex.line(mark, position), from_log<S>(0));
    });
  }

  /// Inserts an item into a gap, and marks it.
  void insert(Slab<const S> from, int gap, S* to) const {
    assert(gap >= 0 && gap <= from.width && from.cells != to);
    for_each_later_placement(from.size + 1, from.width + 1, gap, [&](const Positions& p) {
      const S* in = from.cells + simplex.sum(p, gap + 1, p.width, -1, -1);
      S* out = to + simplex.sum(p, gap + 1, p.width);
      if (gap == 0) {
        const S value = *in * factor;
        for (int slot = 0; slot < p.at[1]; ++slot) out[slot] += weights.point(slot) * value;
        return;
      }
      for (int slot = gap; slot < p.at[gap + 1]; ++slot)
        add_scaled(out + simplex.offset(gap, slot), in, simplex.line(gap, slot),
                   weights.point(slot) * factor);
    });
  }

  /// Inserts an item into the gap after or before a mark, which moves to the item. A running sum over the old
  /// position, kept in the line `sums`, spares a loop over slots.
  void slide(Slab<const S> from, int mark, Landing landing, S* sums, S* to) const {
    assert(mark < from.width && landing != Landing::unknown && (mark == 0 || sums != nullptr));
    const int after = landing == Landing::after ? 1 : 0;
    for_each_later_placement(from.size, from.width, mark, [&](const Positions& p) {
      const S* in = from.cells + simplex.sum(p, mark + 1, p.width);
      S* out = to + simplex.sum(p, mark + 1, p.width, 0, 1);
      const int end = p.at[mark + 1];
      if (mark == 0) return slide_first(in, end, after, out);
      std::fill_n(sums, simplex.cells(end - 1, mark), S{});
      for (int step = mark; step < end; ++step) {
        const int position = after ? step : end - 1 - (step - mark);
        slide_line(in + simplex.offset(mark, position), simplex.line(mark, position), sums,
                   weights.point(position + after) * factor, out + simplex.offset(mark, position + after));
      }
    });
  }

 private:
  static void slide_line(const S* in, std::size_t length, S* sums, S weight, S* out) {
    for_each_packet<S>(length, [=](std::size_t x, const auto& mask) {
      const typename Packet<S>::Value sum = packet(sums + x).value + packet(in + x).value;
      packet(sums + x).value = sum;
      packet(out + x).value += sum * (mask * weight);
    });
  }

  void slide_first(const S* __restrict row, int length, int after, S* __restrict out) const {
    S sum{};
    for (int step = 0; step < length; ++step) {
      const int x = after ? step : length - 1 - step;
      sum += row[x];
      out[x + after] += sum * (weights.point(x + after) * factor);
    }
  }
};

}  // namespace mallownet

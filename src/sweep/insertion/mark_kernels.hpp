#pragma once

#include "sweep/insertion/stencil.hpp"

// The kernels that change which items are marked. Each adds to `to`. None subtracts: differences would
// cancel.
namespace mallownet {

template <class S>
struct MarkKernels {
  const Simplex& simplex;
  const SlotWeights<S>& weights;
  S factor;

  /// Sums over the positions of one mark.
  void drop(Slab<const S> from, int mark, S* to) const {
    assert(mark >= 0 && mark < from.width && from.cells != to);
    Positions p = Positions::first(from.size, from.width);
    do {
      const S* row = from.cells + simplex.sum(p, 1, p.width);
      S* out = to + simplex.sum(p, 1, mark) + simplex.sum(p, mark + 1, p.width, -1);
      if (mark > 0) {
        add(out, row, p.at[1]);
      } else {
        std::array<S, lanes> sums{};
        for (int x = 0; x < p.at[1]; x += lanes) add(sums.data(), row + x, lanes);
        for (const S& sum : sums) *out += sum;
      }
    } while (p.advance(1, p.width));
  }

  /// Inserts an item into a gap, and marks it.
  void insert(Slab<const S> from, int gap, S* to) const {
    assert(gap >= 0 && gap <= from.width && from.cells != to);
    Positions p = Positions::first(from.size + 1, from.width + 1);
    do {
      const S* row = from.cells + simplex.sum(p, 1, gap) + simplex.sum(p, gap + 1, p.width, -1, -1);
      S* out = to + simplex.sum(p, 1, p.width);
      if (gap > 0) {
        add_scaled(out, row, p.at[1], weights.point(p.at[gap]) * factor);
      } else {
        const S value = *row * factor;
        for (int x = 0; x < p.at[1]; ++x) out[x] += weights.point(x) * value;
      }
    } while (p.advance(1, p.width));
  }

  /// Inserts an item into the gap after or before a mark, which moves to the item. A running sum over the old
  /// position, kept in `sums`, spares a loop over slots.
  void slide(Slab<const S> from, int mark, Landing landing, S* sums, S* to) const {
    assert(mark < from.width && landing != Landing::unknown && (mark == 0 || sums != nullptr));
    const int after = landing == Landing::after ? 1 : 0;
    Positions p = after ? Positions::first(from.size, from.width) : Positions::last(from.size, from.width);
    do {
      const std::size_t row = simplex.sum(p, 1, p.width);
      const int length = p.at[1];
      S* out = to + simplex.sum(p, mark + 1, p.width, 0, 1);
      if (mark == 0) {
        slide_first(from.cells + row, length, after, out);
        continue;
      }
      const int position = p.at[mark];
      const int passed = after ? position - 1 : position + 1;
      std::copy_n(from.cells + row, padded(length), sums + row);
      if (passed > (mark > 1 ? p.at[mark - 1] : 0) && passed < p.at[mark + 1])
        add(sums + row, sums + row - simplex.offset(mark, position) + simplex.offset(mark, passed),
            mark == 1 ? std::min(length, passed) : length);
      out += simplex.sum(p, 1, mark) + simplex.offset(mark, position + after);
      add_scaled(out, sums + row, length, weights.point(position + after) * factor);
    } while (after ? p.advance(1, p.width) : p.retreat(1));
  }

 private:
  static void add(S* __restrict to, const S* __restrict from, int length) {
    for (int x = 0; x < length; ++x) to[x] += from[x];
  }

  static void add_scaled(S* __restrict to, const S* __restrict from, int length, S scale) {
    for (int x = 0; x < length; ++x) to[x] += from[x] * scale;
  }

  void slide_first(const S* row, int length, int after, S* out) const {
    S sum{};
    for (int step = 0; step < length; ++step) {
      const int x = after ? step : length - 1 - step;
      sum += row[x];
      out[x + after] += sum * (weights.point(x + after) * factor);
    }
  }
};

}  // namespace mallownet

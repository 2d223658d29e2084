#pragma once

#include <algorithm>
#include <cassert>
#include <utility>

#include "sweep/insertion/pass.hpp"
#include "sweep/insertion/simplex.hpp"

// The kernels that change which items are marked. Each adds to `to`, a line at a time. None subtracts:
// differences would cancel.
//
// Spreading and gathering are each other's transpose. To insert an item and mark it, a cell is spread over
// the item's slots, by their weights. To drop a mark, its positions are gathered into one cell, with the
// weight 1.
namespace mallownet {

/// Calls visit(p) for each placement p of the marks after `mark`.
template <class Visit>
void for_each_later_placement(int size, int width, int mark, const Visit& visit) {
  assert(mark >= 0 && mark < width);
  Positions p = Positions::first(size, width);
  do visit(std::as_const(p));
  while (p.advance(mark + 1, width));
}

template <class S, Pass pass>
struct MarkKernels {
  const Simplex& simplex;
  const S* weights;  ///< By the mark's position.
  S factor = from_log<S>(0);
  int new_items = 0;  ///< The list with the mark has so many more items than the one without.
  const S* inversions = nullptr;
  const S* forward = nullptr;

  /// `to` has one more mark than `from`.
  void spread(const S* from, int mark, Slab<S> to) const {
    for_each_later_placement(to.size, to.width, mark, [&](const Positions& p) {
      const S* in = from + simplex.sum(p, mark + 1, p.width, -1, -new_items);
      S* out = to.cells + simplex.sum(p, mark + 1, p.width);
      if (mark == 0) return add_scaled(out, weights, p.at[1], *in * factor);
      for (int position = mark; position < p.at[mark + 1]; ++position)
        add_scaled(out + simplex.offset(mark, position), in, simplex.line(mark, position),
                   weights[position] * factor);
    });
  }

  /// `to` has one mark fewer than `from`.
  Traffic<S> gather(Slab<const S> from, int mark, S* to) const {
    TrafficByLane<S> traffic;
    for_each_later_placement(from.size, from.width, mark, [&](const Positions& p) {
      const S* in = from.cells + simplex.sum(p, mark + 1, p.width);
      const std::size_t start = simplex.sum(p, mark + 1, p.width, -1, -new_items);
      if (mark == 0) {
        TrafficByLane<S> row;
        for (int x = 0; x < p.at[1]; x += Packet<S>::count) {
          const Value ways = packet(in + x).value * packet(weights + x).value;
          row.weight += ways;
          if constexpr (measures) row.inversions += ways * packet(inversions + x).value;
        }
        to[start] += Packet<S>::sum(row.weight) * factor;
        if constexpr (measures) traffic += {row.weight * forward[start], row.inversions * forward[start]};
        return;
      }
      for (int position = mark; position < p.at[mark + 1]; ++position) {
        const S* line = in + simplex.offset(mark, position);
        const S weight = weights[position];
        const S scale = weight * factor;
        Value through{};
        for (std::size_t x = 0, length = simplex.line(mark, position); x < length; x += Packet<S>::count) {
          const Value ways = packet(line + x).value;
          packet(to + start + x).value += ways * scale;
          if constexpr (measures) through += ways * packet(forward + start + x).value;
        }
        if constexpr (measures) traffic += {through * weight, through * (weight * inversions[position])};
      }
    });
    return sum_of_lanes<S>(traffic);
  }

  /// Inserts an item into the gap before a mark, or `after` it, and moves the mark to the item. `size` and
  /// `width` are those of the block before that. A running sum over the old position spares a loop over the
  /// slots, and the transpose sums over the slots in the other direction. `sums` has room for two lines.
  Traffic<S> slide(const S* from, int size, int width, int mark, bool after, S* sums, S* to) const {
    Traffic<S> by_rows;
    TrafficByLane<S> by_lines;
    for_each_later_placement(size, width, mark, [&](const Positions& p) {
      const std::size_t old_start = simplex.sum(p, mark + 1, width);
      const std::size_t new_start = simplex.sum(p, mark + 1, width, 0, 1);
      const int end = p.at[mark + 1];
      if (mark == 0)
        return by_rows += slide_along_row(from + (forwards ? old_start : new_start + after), end, after,
                                          old_start, to + (forwards ? new_start + after : old_start));
      const std::size_t longest = simplex.cells(end - 1, mark);
      std::fill_n(sums, (1 + measures) * longest, S{});
      for (int step = mark; step < end; ++step) {
        const int position = after == forwards ? step : end - 1 - (step - mark);
        const int slot = position + after;
        const std::size_t old_cell = old_start + simplex.offset(mark, position);
        const std::size_t new_cell = new_start + simplex.offset(mark, slot);
        const S* in = from + (forwards ? old_cell : new_cell);
        S* out = to + (forwards ? new_cell : old_cell);
        const S weight = weights[slot];
        const S scale = forwards ? weight * factor : factor;
        for_each_packet<S>(simplex.line(mark, position), [&](std::size_t x, const auto& mask) {
          Value ways = packet(in + x).value;
          if constexpr (!forwards) ways = ways * weight;
          const Value sum = packet(sums + x).value + ways;
          packet(sums + x).value = sum;
          packet(out + x).value += sum * (mask * scale);
          if constexpr (measures) {
            const Value counted = packet(sums + longest + x).value + ways * inversions[slot];
            packet(sums + longest + x).value = counted;
            const Value cells = packet(forward + old_cell + x).value;
            by_lines += {sum * cells, counted * cells};
          }
        });
      }
    });
    by_rows += sum_of_lanes<S>(by_lines);
    return by_rows;
  }

 private:
  using Value = typename Packet<S>::Value;
  static constexpr bool forwards = pass == Pass::forward;
  static constexpr bool measures = pass == Pass::measuring;

  // The first mark's lines are single cells, so its running sums stay in registers. Both rows are indexed by
  // the mark's old position.
  Traffic<S> slide_along_row(const S* __restrict in, int length, bool after, std::size_t old_start,
                             S* __restrict out) const {
    const S* by_position = weights + after;
    const S scale = factor;
    const std::ptrdiff_t step = after == forwards ? 1 : -1;
    Traffic<S> sum;
    Traffic<S> traffic;
    for (std::ptrdiff_t x = step > 0 ? 0 : length - 1, left = length; left > 0; x += step, --left) {
      const S ways = forwards ? in[x] : in[x] * by_position[x];
      sum.weight += ways;
      out[x] += sum.weight * (forwards ? by_position[x] * scale : scale);
      if constexpr (measures) {
        sum.inversions += ways * inversions[x + after];
        traffic += {sum.weight * forward[old_start + x], sum.inversions * forward[old_start + x]};
      }
    }
    return traffic;
  }
};

}  // namespace mallownet

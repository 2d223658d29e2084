#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "numeric/vectorised.hpp"
#include "support/large_pages.hpp"
#include "sweep/insertion/pass.hpp"
#include "sweep/insertion/slot_weights.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// Inserting an item that gets no mark: the innermost loop of the insertion sweep. The item lies in one of the
// gaps between the marks, and has pushed the later marks down by one. So with P the marks' positions,
//
//     new[P] = sum over gaps g of  weight(slots in gap g) * old[P less one from mark g on].
//
// The transpose is the same with "plus one", and there each gap has one more slot than it has items.
//
// A row of a block holds the positions of the first mark, and ends where the second is. A plane holds the
// rows that end before the third mark. So the weights of the first two gaps vary along a row, that of the
// third varies from row to row, and the others are the same all over a plane.
namespace mallownet {

template <class S, Pass pass>
struct Stencil {
  const Simplex& simplex;
  const SlotWeights<S>& weights;
  const S* from;
  Slab<S> to;
  int first_gap;
  int last_gap;
  MarksAhead ahead;
  S factor;
  bool overwrite;  ///< Otherwise it adds to `to`.
  const SlotInversions<S>* inversions;
  const S* forward;
  std::array<S, max_marks + 1> gap_factors{};  ///< run() sets them.

  /// It reads whole packets, from one cell before `from` to one past the end of its last padded row. Those
  /// cells get the weight 0, so they must be finite, as a layer's margins are.
  Traffic<S> run() && {
    assert(from != to.cells && first_gap <= last_gap && last_gap <= to.width && log(from[-1]) < HUGE_VAL);
    // The traffic leaves out the move's factor. Otherwise that goes into the weights, to save a product.
    const S in_weights = measures ? from_log<S>(0) : std::exchange(factor, from_log<S>(0));
    for (int gap = first_gap; gap <= last_gap; ++gap)
      gap_factors[gap] = in_weights * weights.overtaking(ahead, gap);
    Traffic<S> traffic;
    if (to.width == 0) {
      if (overwrite) std::fill_n(to.cells, lanes, S{});
      const Term all = term(from, 0, 0, to.size);
      to.cells[0] += *from * all.weight * factor;
      if constexpr (measures) traffic = {*from * all.weight * *forward, *from * all.counted * *forward};
    } else if (to.width <= 2) {
      vectorised([&] {
        traffic = fill_plane(0, from, to.size + (to.width == 1), std::array<Term, 0>{},
                             [this](int end, std::size_t) { return first_gaps(end); });
      });
    } else {
      traffic = fill_planes();
    }
    return traffic;
  }

 private:
  using Value = typename Packet<S>::Value;
  static constexpr bool measures = pass == Pass::measuring;
  static constexpr int spare_slot = pass != Pass::forward;
  static constexpr int shift = spare_slot ? 1 : -1;
  static constexpr int stride = Packet<S>::count;
  // A packet's weights for the first two gaps, and if it measures, those times their inversions.
  static constexpr int values_per_packet = measures ? 4 : 2;

  struct Term {
    const S* cells;
    S weight;
    S counted;  // The weight, times the inversions.
  };

  // For the gap whose items are at begin..end-1.
  Term term(const S* cells, int gap, int begin, int end) const {
    Term result{cells, weights.range(begin, end + spare_slot) * gap_factors[gap], {}};
    if constexpr (measures)
      result.counted =
          result.weight * (inversions->range(begin, end + 1) + inversions->overtaking(ahead, gap));
    return result;
  }

  // For the row that ends at `end`, a function that writes the values of the packet at x.
  auto first_gaps(int end) const {
    const SlotParts<S> slots = weights.parts;
    const S first = gap_factors[0] * slots.head[0] * weights.scale;
    const S second = gap_factors[1] * slots.tail[end + spare_slot - 1] * weights.scale;
    const SlotParts<S> counts = measures ? inversions->parts : slots;
    std::array<S, 2> same_along_row{};
    if constexpr (measures)
      same_along_row = {inversions->overtaking(ahead, 0),
                        inversions->overtaking(ahead, 1) + counts.tail[end]};
    return [=](std::ptrdiff_t x, Value* values) {
      const std::ptrdiff_t upto = x + spare_slot;
      values[0] = packet(slots.length + upto).value * packet(slots.tail + upto - 1).value * first *
                  packet(slots.inside - end + x).value;
      values[1] =
          packet(slots.head + 1 + x).value * packet(slots.between - end - spare_slot + x).value * second;
      if constexpr (measures) {
        values[2] = values[0] *
                    (packet(counts.length + upto).value + packet(counts.tail + x).value + same_along_row[0]);
        values[3] = values[1] * (packet(counts.head + 1 + x).value +
                                 packet(counts.between - end - 1 + x).value + same_along_row[1]);
      }
    };
  }

  // All planes share one table for the first two gaps. A large block has a task for each position of its last
  // mark, and their traffic is added in order, whichever thread finds it.
  Traffic<S> fill_planes() const {
    Buffer<S> table(values_per_packet * simplex.cells(to.size, 2));
    vectorised([&] {
      auto* values = reinterpret_cast<Value*>(table.data());
      for (int end = 1; end < to.size; ++end) {
        const auto write = first_gaps(end);
        for (int x = 0; x < padded(end); x += stride, values += values_per_packet) write(x, values);
      }
    });
    const int top = to.width - 1;
    const bool splits = simplex.cells(to.size, to.width) * costs::kernel_cell >= costs::worth_splitting;
    std::vector<Traffic<S>> parts(splits ? to.size - top : 1);
    parallel_for(parts.size(), [&](std::size_t task) {
      Positions p = Positions::first(to.size, to.width);
      if (splits) p.at[top] = to.size - 1 - static_cast<int>(task);
      vectorised([&] {
        do parts[task] += fill_plane_at(p, table.data());
        while (p.advance(2, splits ? top : to.width));
      });
    });
    Traffic<S> traffic;
    for (const Traffic<S>& part : parts) traffic += part;
    return traffic;
  }

  Traffic<S> fill_plane_at(const Positions& p, const S* table) const {
    const S* shifted = from + simplex.sum(p, 2, p.width, 0, shift);
    std::array<Term, max_marks> terms;
    std::size_t count = 0;
    const S* plane = shifted;
    for (int gap = 3; gap <= last_gap; ++gap) {
      plane = plane + simplex.offset(gap - 1, p.at[gap - 1]) - simplex.offset(gap - 1, p.at[gap - 1] + shift);
      if (gap >= first_gap && p.gap_begin(gap) < p.at[gap] + spare_slot)
        terms[count++] = term(plane, gap, p.gap_begin(gap), p.at[gap]);
    }
    const auto look_up = [table](int, std::size_t row) {
      return [start = table + values_per_packet * row](std::ptrdiff_t x, Value* values) {
        for (int v = 0; v < values_per_packet; ++v)
          values[v] = packet(start + values_per_packet * x + v * stride).value;
      };
    };
    const auto fill = [&](const auto& some) {
      return fill_plane(simplex.sum(p, 2, p.width), shifted, p.at[2], some, look_up);
    };
    // The usual counts get unrolled loops, with their terms in registers.
    if (count == 0) return fill(std::array<Term, 0>{});
    if (count == 1) return fill(std::array{terms[0]});
    if (count == 2) return fill(std::array{terms[0], terms[1]});
    if (count == 3) return fill(std::array{terms[0], terms[1], terms[2]});
    return fill(std::span(terms).first(count));
  }

  // `shifted` is the plane of `from` in which all later marks have moved. The inner loop reads only locals,
  // which its stores cannot alias.
  Traffic<S> fill_plane(std::size_t start, const S* shifted, int third_mark, const auto terms,
                        const auto values_of_row) const {
    const SlotParts<S> slots = weights.parts;
    const S third_factor = gap_factors[2] * slots.tail[third_mark + spare_slot - 1] * weights.scale;
    const bool is_one_row = to.width == 1;
    const bool adds = !overwrite;
    const S scale = factor;
    S* const plane = to.cells + start;
    TrafficByLane<S> traffic;
    std::size_t row = 0;
    std::size_t row_before = 0;
    for (int end = is_one_row ? to.size : 1; end < third_mark; ++end) {
      const std::ptrdiff_t length = padded(end);
      const S* next = shifted + (spare_slot && !is_one_row ? row + length : row_before);
      const int third_slots = third_mark + spare_slot - end - 1;
      // A row without a third gap has no counterpart to read.
      Term third{third_slots > 0 ? shifted + row : next,
                 third_factor * slots.head[end + 1] * slots.length[third_slots],
                 {}};
      if constexpr (measures) third = term(third.cells, 2, end + 1, third_mark);
      const auto read = values_of_row(end, row);
      for (std::ptrdiff_t x = 0; x < length; x += stride) {
        Value values[values_per_packet];
        read(x, values);
        const Value moved[] = {packet(next + x + shift).value, packet(next + x).value,
                               packet(third.cells + x).value};
        Value ways = values[0] * moved[0] + values[1] * moved[1] + moved[2] * third.weight;
        for (const Term& later : terms) ways += packet(later.cells + row + x).value * later.weight;
        if constexpr (measures) {
          Value counted = values[2] * moved[0] + values[3] * moved[1] + moved[2] * third.counted;
          for (const Term& later : terms) counted += packet(later.cells + row + x).value * later.counted;
          const Value cells = packet(forward + start + row + x).value;
          traffic += {ways * cells, counted * cells};
          ways = ways * scale;
        }
        if (adds) ways += packet(plane + row + x).value;
        packet(plane + row + x).value = ways;
      }
      row_before = std::exchange(row, row + length);
    }
    return sum_of_lanes<S>(traffic);
  }
};

}  // namespace mallownet

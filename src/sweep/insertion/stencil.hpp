#pragma once

#include <span>
#include <utility>

#include "numeric/packet.hpp"
#include "numeric/vectorised.hpp"
#include "support/large_pages.hpp"
#include "sweep/insertion/slot_weights.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// Inserting an item that gets no mark: the innermost loop of the insertion sweep. The item lies in one of the
// gaps between the marks, and has pushed the later marks down by one. So with P the new positions,
//
//     new[P] = sum over gaps g of  weight(slots in gap g) * old[P less one from mark g on].
namespace mallownet {

/// Whether a stencil over this block is worth several threads. Each task then takes a position of the last
/// mark.
inline bool splits_by_last_mark(const Simplex& simplex, int size, int width) {
  return width >= 3 && simplex.cells(size, width) * costs::kernel_cell >= costs::worth_splitting;
}

/// Calls fill(the first `count` terms). The usual counts get unrolled loops, with their terms in registers.
template <class Term>
void with_terms(const std::array<Term, max_marks>& terms, std::size_t count, const auto& fill) {
  if (count == 0) fill(std::array<Term, 0>{});
  if (count == 1) fill(std::array{terms[0]});
  if (count == 2) fill(std::array{terms[0], terms[1]});
  if (count == 3) fill(std::array{terms[0], terms[1], terms[2]});
  if (count > 3) fill(std::span(terms).first(count));
}

template <class S>
struct Stencil {
  const Simplex& simplex;
  const SlotWeights<S>& weights;
  const S* from;
  Slab<S> to;
  const GapFactors<S>& factors;
  bool overwrite;  ///< Otherwise it adds to `to`.

  /// It reads whole packets, from one cell before `from` to the end of its last padded row. Those cells get
  /// the weight 0, so they must be finite, as a layer's margins are.
  void run() const {
    assert(from != to.cells && log(from[-1]) < HUGE_VAL);

    if (to.width == 0) {
      if (overwrite) std::fill_n(to.cells, lanes, S{});
      to.cells[0] += from[0] * weights.range(0, to.size) * factors[0];
      return;
    }
    if (to.width <= 2) return vectorised([&] { fill_only_plane(); });

    // Every plane has the same weights for its first two gaps, so they are computed once.
    Buffer<S> buffer(2 * simplex.cells(to.size, 2));
    auto* table = reinterpret_cast<Value*>(buffer.data());
    vectorised([&] {
      Value* gaps = table;
      for (int end = 1; end < to.size; ++end)
        for (int x = 0; x < padded(end); x += Packet<S>::count, gaps += 2) first_gaps(end)(x, gaps);
    });
    const int top = to.width - 1;
    const bool splits = splits_by_last_mark(simplex, to.size, to.width);
    parallel_for(splits ? to.size - top : 1, [&](std::size_t task) {
      Positions p = Positions::first(to.size, to.width);
      if (splits) p.at[top] = to.size - 1 - static_cast<int>(task);
      vectorised([&] { fill_planes(p, splits ? top : to.width, table); });
    });
  }

 private:
  using Value = typename Packet<S>::Value;

  struct Term {  // A gap after the third has the same weight all over a plane.
    const S* plane;
    S weight;
  };

  // For the row that ends at `end`, a function that gives the weights of the first two gaps at a packet.
  auto first_gaps(int end) const {
    const typename SlotWeights<S>::Rows rows = weights.rows();
    return
        [=, first = factors[0], second = factors[1] * rows.scale * rows.tail[end - 1]](int x, Value* gaps) {
          gaps[0] = packet(rows.before + x).value * packet(rows.inside - end + x).value * first;
          gaps[1] = packet(rows.head + 1 + x).value * packet(rows.between - end + x).value * second;
        };
  }

  void fill_only_plane() const {
    const auto fill = [&](const auto& terms) {
      fill_plane(to.cells, from, to.width == 1 ? to.size : 1, to.size + (to.width == 1), terms,
                 [this](int end, std::size_t) { return first_gaps(end); });
    };
    overwrite ? fill(std::array<Term, 0>{}) : fill(std::array{Term{to.cells, from_log<S>(0)}});
  }

  // A plane fixes all marks but the first two. Those below `moving` run through every placement.
  void fill_planes(Positions p, int moving, const Value* table) const {
    const auto look_up = [table](int, std::size_t row) {
      return [start = table + 2 * row / Packet<S>::count](std::size_t x, Value* gaps) {
        gaps[0] = start[2 * x / Packet<S>::count];
        gaps[1] = start[2 * x / Packet<S>::count + 1];
      };
    };
    std::array<Term, max_marks> terms;
    do {
      const S* shifted = from + simplex.sum(p, 2, p.width, 0, -1);
      S* plane = to.cells + simplex.sum(p, 2, p.width);
      std::size_t count = 0;
      if (!overwrite) terms[count++] = {plane, from_log<S>(0)};
      std::size_t unshifted = 0;
      for (int gap = 3; gap <= p.width; ++gap) {
        unshifted += simplex.offset(gap - 1, p.at[gap - 1]) - simplex.offset(gap - 1, p.at[gap - 1] - 1);
        if (factors[gap] > S{} && p.gap_begin(gap) < p.at[gap])
          terms[count++] = {shifted + unshifted, weights.range(p.gap_begin(gap), p.at[gap]) * factors[gap]};
      }
      with_terms(terms, count,
                 [&](const auto& some) { fill_plane(plane, shifted, 1, p.at[2], some, look_up); });
    } while (p.advance(2, moving));
  }

  // A row ends where the second mark is. Everything is copied into locals, which the stores cannot alias.
  void fill_plane(S* plane, const S* shifted, int first_end, int third_mark, const auto terms,
                  const auto weights_of_row) const {
    const typename SlotWeights<S>::Rows rows = weights.rows();
    const S third_factor = to.width == 1 ? S{} : factors[2] * rows.tail[third_mark - 1] * rows.scale;
    std::size_t row = 0;
    std::size_t shorter_row = 0;
    for (int end = first_end; end < third_mark; ++end) {
      const S third = third_factor * rows.head[end + 1] * rows.number[third_mark - end - 1];
      const S* shorter = shifted + shorter_row;
      const S* level = end + 1 < third_mark ? shifted + row : shorter;  // The last row has no third gap.
      const int length = padded(end);
      const auto weigh = weights_of_row(end, row);
      for (int x = 0; x < length; x += Packet<S>::count) {
        Value gaps[2];
        weigh(x, gaps);
        Value sum = gaps[0] * packet(shorter + x - 1).value + gaps[1] * packet(shorter + x).value +
                    packet(level + x).value * third;
        for (const Term& term : terms) sum += packet(term.plane + row + x).value * term.weight;
        packet(plane + row + x).value = sum;
      }
      shorter_row = std::exchange(row, row + length);
    }
  }
};

}  // namespace mallownet

#pragma once

#include "numeric/vectorised.hpp"
#include "support/parallel.hpp"
#include "sweep/slot_weights.hpp"

// Inserting an item that gets no mark: the innermost loop of the insertion sweep. The item lies in one of the
// gaps between the marks, and has pushed the later marks down by one. So with P the new positions,
//
//     new[P] = sum over gaps g of  weight(slots in gap g) * old[P less one from mark g on].
namespace mallownet {

template <class S>
struct Slab {
  S* cells;
  int size;
  int width;
};

/// What the processor takes in one go, at any address.
template <class S>
struct Packet {
  using Value = S;
  static constexpr int count = 1;
  S value;
};

template <>
struct [[gnu::packed, gnu::may_alias]] Packet<double> {
  using Value [[gnu::vector_size(lanes * sizeof(double))]] = double;
  static constexpr int count = lanes;
  Value value;
};

template <class S>
struct Stencil {
  const Simplex& simplex;
  const SlotWeights<S>& weights;
  const S* from;
  Slab<S> to;
  int first_gap;
  int last_gap;
  S factor;
  bool overwrite;  ///< Otherwise it adds to `to`.

  void run() const {
    constexpr std::size_t worth_threads = 100'000;
    const int top = to.width - 1;
    if (to.width == 0) {
      if (overwrite) std::fill_n(to.cells, lanes, S{});
      to.cells[0] += from[0] * weights.range(0, to.size) * factor;
    } else if (to.width < 3 || simplex.cells(to.size, to.width) < worth_threads) {
      vectorised([&] { fill_planes(Positions::first(to.size, to.width), to.width); });
    } else {
      parallel_for(to.size - top, [&](std::size_t task) {
        Positions p = Positions::first(to.size, to.width);
        p.at[top] = to.size - 1 - static_cast<int>(task);
        vectorised([&] { fill_planes(p, top); });
      });
    }
  }

 private:
  struct Term {  // Of a gap after the second, whose weight is the same along a row.
    const S* plane;
    S weight;
  };

  static const Packet<S>& at(const S* cells) { return *reinterpret_cast<const Packet<S>*>(cells); }
  S factor_of(int gap) const { return gap >= first_gap && gap <= last_gap ? factor : S{}; }

  // A plane fixes all marks but the first two. Those below `moving` run through every placement.
  void fill_planes(Positions p, int moving) const {
    std::array<Term, max_marks + 2> terms;
    do {
      const S* shifted = from + simplex.sum(p, 2, p.width, 0, -1);
      S* plane = to.cells + simplex.sum(p, 2, p.width);
      int count = 0;
      if (!overwrite) terms[count++] = {plane, from_log<S>(0)};
      std::size_t unshifted = 0;
      for (int gap = 3; gap <= last_gap; ++gap) {
        unshifted += simplex.offset(gap - 1, p.at[gap - 1]) - simplex.offset(gap - 1, p.at[gap - 1] - 1);
        if (gap >= first_gap && p.gap_begin(gap) < p.at[gap])
          terms[count++] = {shifted + unshifted, weights.range(p.gap_begin(gap), p.at[gap]) * factor};
      }
      if (p.width == 1) return fill_row(plane, 0, to.size, shifted, {terms.data(), terms.data() + count});
      for (int end = 1; end < p.at[2]; ++end) {
        const bool has_gap = end + 1 < p.at[2];
        if (has_gap) terms[count] = {shifted, weights.range(end + 1, p.at[2]) * factor_of(2)};
        fill_row(plane, simplex.offset(1, end), end, shifted + simplex.offset(1, end - 1),
                 {terms.data(), terms.data() + count + has_gap});
      }
    } while (p.advance(2, moving));
  }

  void fill_row(S* plane, std::size_t row, int end, const S* shorter_row, std::span<const Term> terms) const {
    const S* before = weights.before();
    const S* inside = weights.inside(end);
    const S* head = weights.head() + 1;
    const S* between = weights.between(end);
    const S first_factor = factor_of(0);
    const S second_factor = weights.tail(end) * factor_of(1);
    for (int x = 0; x < padded(end); x += Packet<S>::count) {
      typename Packet<S>::Value sum =
          at(before + x).value * at(inside + x).value * first_factor * at(shorter_row + x - 1).value +
          at(head + x).value * at(between + x).value * second_factor * at(shorter_row + x).value;
      for (const Term& term : terms) sum += at(term.plane + row + x).value * term.weight;
      reinterpret_cast<Packet<S>*>(plane + row + x)->value = sum;
    }
  }
};

}  // namespace mallownet

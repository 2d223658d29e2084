#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "sweep/insertion/mark_kernels.hpp"
#include "sweep/insertion/stencil.hpp"

// The transposes of the kernels in stencil.hpp and mark_kernels.hpp. Backward blocks are padded with zeros
// too.
namespace mallownet {

/// Sums over the ways through a kernel, each weighed by its forward cell, its slot and its backward cell. The
/// move's factor is left out.
template <class S>
struct Traffic {
  S weight{};
  S inversions{};  ///< Each way also counts the inversions that the item makes.

  void operator+=(const Traffic& other) { weight += other.weight, inversions += other.inversions; }
};

/// Each kernel reads the backward block `after`, and adds to the one before. If it `measures`, it also reads
/// `forward`, which has the shape of `to`, and returns the traffic.
template <class S, bool measures>
struct TransposedKernels {
  using Value = typename Packet<S>::Value;

  const Simplex& simplex;
  const SlotWeights<S>& weights;
  const SlotInversions<S>& inversions;
  const S* forward;
  S factor;

  /// This is the transpose of drop: every position of the mark gets a copy.
  void spread(const S* after, int mark, Slab<S> to) const {
    for_each_later_placement(to.size, to.width, mark, [&](const Positions& p) {
      const S* in = after + simplex.sum(p, mark + 1, p.width, -1);
      S* out = to.cells + simplex.sum(p, mark + 1, p.width);
      if (mark == 0)
        return for_each_packet<S>(p.at[1], [out, value = *in](std::size_t x, const auto& mask) {
          packet(out + x).value += mask * value;
        });
      for (int position = mark; position < p.at[mark + 1]; ++position)
        add_scaled(out + simplex.offset(mark, position), in, simplex.line(mark, position), from_log<S>(0));
    });
  }

  Traffic<S> insert(const S* after, int gap, Slab<S> to) const {
    Sums sums;
    for_each_later_placement(to.size + 1, to.width + 1, gap, [&](const Positions& p) {
      const S* in = after + simplex.sum(p, gap + 1, p.width);
      const std::size_t start = simplex.sum(p, gap + 1, p.width, -1, -1);
      if (gap == 0) return insert_first(in, p.at[1], start, to.cells, sums);
      for (int slot = gap; slot < p.at[gap + 1]; ++slot) {
        const S* line = in + simplex.offset(gap, slot);
        const S weight = weights.point(slot);
        const S scale = weight * factor;
        Value through{};
        for (std::size_t x = 0, length = simplex.line(gap, slot); x < length; x += Packet<S>::count) {
          const Value way = packet(line + x).value;
          packet(to.cells + start + x).value += way * scale;
          if constexpr (measures) through += way * packet(forward + start + x).value;
        }
        if constexpr (measures) sums.add(through * weight, through * (weight * inversions.point(slot)));
      }
    });
    return sums.total();
  }

  /// The running sums go the other way. `lines` has room for two.
  Traffic<S> slide(const S* after, int mark, Landing landing, S* lines, Slab<S> to) const {
    const int shift = landing == Landing::after ? 1 : 0;
    Sums sums;
    Traffic<S> rows;
    for_each_later_placement(to.size, to.width, mark, [&](const Positions& p) {
      const S* in = after + simplex.sum(p, mark + 1, p.width, 0, 1);
      const std::size_t start = simplex.sum(p, mark + 1, p.width);
      const int end = p.at[mark + 1];
      if (mark == 0) return rows += slide_first(in, end, shift, start, to.cells);
      const std::size_t longest = simplex.cells(end - 1, mark);
      std::fill_n(lines, (measures ? 2 : 1) * longest, S{});
      for (int step = mark; step < end; ++step) {
        const int position = shift ? end - 1 - (step - mark) : step;
        const S* line = in + simplex.offset(mark, position + shift);
        const std::size_t cell = start + simplex.offset(mark, position);
        const S weight = weights.point(position + shift);
        const S count = measures ? inversions.point(position + shift) : S{};
        const S* const cells = measures ? forward + cell : nullptr;
        for_each_packet<S>(simplex.line(mark, position),
                           [&, scale = factor](std::size_t x, const auto& mask) {
                             const Value way = packet(line + x).value * weight;
                             const Value ways = packet(lines + x).value + way;
                             packet(lines + x).value = ways;
                             packet(to.cells + cell + x).value += ways * (mask * scale);
                             if constexpr (measures) {
                               const Value counted = packet(lines + longest + x).value + way * count;
                               packet(lines + longest + x).value = counted;
                               sums.add(ways * packet(cells + x).value, counted * packet(cells + x).value);
                             }
                           });
      }
    });
    rows += sums.total();
    return rows;
  }

  /// With P the old positions, old[P] = sum over gaps g of weight(slots in gap g) * new[P plus one from mark
  /// g on]. It reads whole packets, up to one past the end of `after`.
  Traffic<S> stencil(const S* after, const GapFactors<S>& factors, MarksAhead ahead, bool overwrite,
                     Slab<S> to) const {
    const Pass pass{after, factors, ahead, overwrite, to};
    Traffic<S> traffic;
    if (to.width == 0) {
      if (overwrite) std::fill_n(to.cells, lanes, S{});
      const S way = after[0] * weights.range(0, to.size + 1);
      to.cells[0] += way * factor;
      if constexpr (measures)
        traffic = {way * forward[0], way * forward[0] * inversions.range(0, to.size + 1)};
    } else if (!splits_by_last_mark(simplex, to.size, to.width)) {
      vectorised([&] { traffic = fill_planes(pass, Positions::first(to.size, to.width), to.width); });
    } else {
      const int top = to.width - 1;
      std::vector<Traffic<S>> parts(to.size - top);  // Added in order, whichever thread finds them.
      parallel_for(parts.size(), [&](std::size_t task) {
        Positions p = Positions::first(to.size, to.width);
        p.at[top] = to.size - 1 - static_cast<int>(task);
        vectorised([&] { parts[task] = fill_planes(pass, p, top); });
      });
      for (const Traffic<S>& part : parts) traffic += part;
    }
    return traffic;
  }

 private:
  struct Sums {  // Traffic, lane by lane.
    Value weight{};
    Value inversions{};

    void add(const Value& ways, const Value& counted) { weight += ways, inversions += counted; }
    Traffic<S> total() const { return {Packet<S>::sum(weight), Packet<S>::sum(inversions)}; }
  };

  struct Pass {
    const S* after;
    const GapFactors<S>& factors;
    MarksAhead ahead;
    bool overwrite;
    Slab<S> to;
  };

  struct Term {  // A gap after the third has the same weight all over a plane.
    const S* plane;
    S weight;
    S counted;
  };

  void insert_first(const S* row, int length, std::size_t cell, S* to, Sums& sums) const {
    const auto slots = weights.rows();
    Sums ways;
    for (int x = 0; x < length; x += Packet<S>::count) {
      const Value way = packet(row + x).value * packet(slots.head + x).value * packet(slots.tail + x).value;
      ways.weight += way;
      if constexpr (measures) {
        const auto counts = inversions.rows();
        ways.inversions += way * (packet(counts.head + x).value + packet(counts.tail + x).value);
      }
    }
    to[cell] += Packet<S>::sum(ways.weight) * slots.scale * factor;
    if constexpr (measures) {
      const S scale = slots.scale * forward[cell];
      sums.add(ways.weight * scale, ways.inversions * scale);
    }
  }

  Traffic<S> slide_first(const S* __restrict row, int length, int shift, std::size_t start,
                         S* __restrict to) const {
    const S scale = factor;  // Locals, which the stores cannot alias.
    const S* cells = measures ? forward + start : nullptr;
    const auto slots = weights.rows();
    const auto counts = measures ? inversions.rows() : typename SlotInversions<S>::Rows{};
    Traffic<S> ways;
    Traffic<S> traffic;
    for (int step = 0; step < length; ++step) {
      const int x = shift ? length - 1 - step : step;
      const int slot = x + shift;
      const S way = row[slot] * (slots.head[slot] * slots.tail[slot] * slots.scale);
      ways.weight += way;
      to[start + x] += ways.weight * scale;
      if constexpr (measures) {
        ways.inversions += way * (counts.head[slot] + counts.tail[slot]);
        traffic += {ways.weight * cells[x], ways.inversions * cells[x]};
      }
    }
    return traffic;
  }

  Traffic<S> fill_planes(const Pass& pass, Positions p, int moving) const {
    std::array<Term, max_marks> terms;
    Sums sums;
    do {
      const S* shifted = pass.after + simplex.sum(p, 2, p.width, 0, 1);
      const S* plane = shifted;
      std::size_t count = 0;
      for (int gap = 3; gap <= p.width; ++gap) {
        const int begin = p.gap_begin(gap);
        plane -= simplex.offset(gap - 1, begin) - simplex.offset(gap - 1, begin - 1);
        if (pass.factors[gap] == S{}) continue;
        const S weight = weights.range(begin, p.at[gap] + 1) * pass.factors[gap];
        const S mean =
            measures ? inversions.range(begin, p.at[gap] + 1) + inversions.overtaking(pass.ahead, gap) : S{};
        terms[count++] = {plane, weight, weight * mean};
      }
      with_terms(terms, count, [&](const auto& some) { fill_plane(pass, p, shifted, some, sums); });
    } while (p.advance(2, moving));
    return sums.total();
  }

  // A row ends where the second mark is. Everything is copied into locals, which the stores cannot alias.
  template <class Terms>
  void fill_plane(const Pass& pass, const Positions& p, const S* shifted, const Terms terms,
                  Sums& total) const {
    const auto slots = weights.rows();
    const auto counts = measures ? inversions.rows() : typename SlotInversions<S>::Rows{};
    const bool is_row = p.width == 1;
    const int third_mark = is_row ? pass.to.size + 1 : p.at[2];
    const std::size_t start = simplex.sum(p, 2, p.width);
    S* const plane = pass.to.cells + start;
    const S* const forward_plane = measures ? forward + start : nullptr;
    const bool overwrite = pass.overwrite;
    const S scale = factor;
    const S first_factor = pass.factors[0];
    const S second_factor = pass.factors[1] * slots.scale;
    const S third_factor = is_row ? S{} : pass.factors[2] * slots.tail[third_mark] * slots.scale;
    const auto overtaking = [&](int gap) { return inversions.overtaking(pass.ahead, gap); };
    const std::array overtakings{overtaking(0), overtaking(1), overtaking(2)};
    Sums sums;
    std::size_t row = 0;
    for (int end = is_row ? pass.to.size : 1; end < third_mark; ++end) {
      const int length = padded(end);
      const S* longer = shifted + (is_row ? 0 : row + length);
      const S second = second_factor * slots.tail[end];
      const S third = third_factor * slots.head[end + 1] * slots.number[third_mark - end];
      const S second_count = measures ? counts.tail[end] + overtakings[1] : S{};
      const S third_counted =
          measures && !is_row ? third * (inversions.range(end + 1, third_mark + 1) + overtakings[2]) : S{};
      for (int x = 0; x < length; x += Packet<S>::count) {
        const Value above = packet(slots.before + 1 + x).value * packet(slots.inside - end + x).value *
                            first_factor * packet(longer + x + 1).value;
        const Value between = packet(slots.head + 1 + x).value * packet(slots.between - end - 1 + x).value *
                              second * packet(longer + x).value;
        const Value level = packet(shifted + row + x).value;
        Value ways = above + between + level * third;
        for (const Term& term : terms) ways += packet(term.plane + row + x).value * term.weight;
        if constexpr (measures) {
          Value counted =
              above * (packet(counts.mean + 1 + x).value + packet(counts.tail + x).value + overtakings[0]) +
              between * (packet(counts.head + 1 + x).value + packet(counts.between - end + x).value +
                         second_count) +
              level * third_counted;
          for (const Term& term : terms) counted += packet(term.plane + row + x).value * term.counted;
          const Value cells = packet(forward_plane + row + x).value;
          sums.add(ways * cells, counted * cells);
        }
        ways = ways * scale;
        if (!overwrite) ways += packet(plane + row + x).value;
        packet(plane + row + x).value = ways;
      }
      row += length;
    }
    total.add(sums.weight, sums.inversions);
  }
};

}  // namespace mallownet

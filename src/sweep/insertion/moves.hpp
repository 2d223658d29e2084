#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <utility>

#include "numeric/vectorised.hpp"
#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/mark_kernels.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {

/// A move as a short series of kernels: drops, one kernel that inserts the item, and more drops. The backward
/// pass runs their transposes in the opposite order.
struct Recipe {
  enum class Kernel { stencil, insert, slide };

  Kernel kernel = Kernel::stencil;
  std::uint32_t dropped_first = 0;  ///< A mask of the source's marks. The last goes first.
  std::uint32_t dropped_last = 0;   ///< Likewise, of the marks that the kernel leaves.
  int first_gap;                    ///< Gaps are counted among the marks that the kernel finds.
  int last_gap;
  MarksAhead ahead;
  int slid_mark = 0;
  Landing landing = Landing::unknown;

  // The two marks that limit the item's slots must last until it is in. One of them can slide to the item.
  // The stencil weighs its gaps by the marks ahead, so if there are any, all its marks last.
  Recipe(const Move& move, int width) : ahead(move.ahead) {
    assert(move.first_gap <= move.last_gap && move.last_gap <= width);
    assert(!move.marks_item || move.first_gap == move.last_gap);
    const std::uint32_t dropped = ~move.kept & (bit(width) - 1);
    const bool drops_lower = (dropped & bit(move.first_gap) >> 1) != 0;
    const bool drops_upper = (dropped & bit(move.last_gap)) != 0;
    const bool drops_all_last = !move.marks_item && move.ahead.mask != 0;
    if (!drops_all_last) dropped_first = dropped & ~(bit(move.first_gap) >> 1 | bit(move.last_gap));
    first_gap = move.first_gap - std::popcount(dropped_first & (bit(move.first_gap) - 1));
    last_gap = move.last_gap - std::popcount(dropped_first & (bit(move.last_gap) - 1));
    if (drops_all_last) {
      dropped_last = dropped;
    } else if (!move.marks_item) {
      dropped_last = (drops_lower ? bit(first_gap - 1) : 0) | (drops_upper ? bit(last_gap) : 0);
    } else if (drops_lower || drops_upper) {
      kernel = Kernel::slide;
      slid_mark = drops_lower ? first_gap - 1 : first_gap;
      landing = drops_lower ? Landing::after : Landing::before;
      dropped_last = drops_lower && drops_upper ? bit(last_gap) : 0;
    } else {
      kernel = Kernel::insert;
    }
  }

  template <class S>
  GapFactors<S> gap_factors(const SlotWeights<S>& weights, S factor) const {
    GapFactors<S> factors{};
    for (int gap = first_gap; gap <= last_gap; ++gap) factors[gap] = factor * weights.overtaking(ahead, gap);
    return factors;
  }

  static std::uint32_t bit(int mark) { return std::uint32_t{1} << mark; }
};

/// Where the kernels of one block's moves write: the block itself, or scratch space on the way there.
template <class S>
class Workspace {
 public:
  explicit Workspace(const Simplex& simplex) : simplex_(simplex) {}

  void aim_at(Slab<S> target) { target_ = target, fresh_ = true; }
  /// A block that no move has written to becomes zeros.
  void finish() {
    if (std::exchange(fresh_, false))
      std::fill_n(target_.cells, simplex_.cells(target_.size, target_.width), S{});
  }

  /// For a kernel that adds. Only a move's last kernel has the target's shape.
  Slab<S> output(int size, int width) {
    const auto [slab, is_stale] = stale_output(size, width);
    if (is_stale) std::fill_n(slab.cells, simplex_.cells(size, width), S{});
    return slab;
  }

  /// The same, and whether the kernel must overwrite what is there.
  std::pair<Slab<S>, bool> stale_output(int size, int width) {
    if (size == target_.size && width == target_.width) return {target_, std::exchange(fresh_, false)};
    std::swap(scratch_[0], scratch_[1]);
    return {{reserve(scratch_[0], simplex_.cells(size, width)), size, width}, true};
  }

  /// Room for two lines of running sums.
  S* lines(int size, int mark) {
    return mark > 0 ? reserve(lines_, 2 * simplex_.cells(size, mark)) : nullptr;
  }

  /// `from` without a mask of its marks.
  Slab<const S> drop(const MarkKernels<S>& kernels, Slab<const S> from, std::uint32_t marks) {
    for (int mark = from.width - 1; marks != 0 && mark >= 0; --mark) {
      if ((marks & Recipe::bit(mark)) == 0) continue;
      const Slab<S> to = output(from.size, from.width - 1);
      vectorised([&] { kernels.drop(from, mark, to.cells); });
      from = {to.cells, to.size, to.width};
    }
    return from;
  }

 private:
  static S* reserve(Buffer<S>& scratch, std::size_t cells) {
    constexpr std::size_t margin = LayerLayout::margin;
    S* start = make_room(scratch, cells + 2 * margin);
    std::fill_n(start, margin, S{});
    std::fill_n(start + margin + cells, margin, S{});
    return start + margin;
  }

  const Simplex& simplex_;
  Slab<S> target_{nullptr, -1, -1};
  bool fresh_ = false;
  std::array<Buffer<S>, 2> scratch_;
  Buffer<S> lines_;
};

/// Calls task(first, stride) to fill the blocks first, first + stride, ... of a stage, on several threads if
/// that pays.
template <class Task>
void share_out_blocks(const Stage& stage, std::size_t blocks, const Task& task) {
  if (stage.seconds < costs::worth_splitting || thread_count() == 1) return task(0, 1);
  const std::size_t tasks = std::min<std::size_t>(blocks, 8 * thread_count());
  parallel_for(tasks, [&](std::size_t first) { task(first, tasks); });
}

}  // namespace mallownet

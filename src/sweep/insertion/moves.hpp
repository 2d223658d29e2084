#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <tuple>
#include <utility>

#include "numeric/vectorised.hpp"
#include "sweep/insertion/forward.hpp"
#include "sweep/insertion/mark_kernels.hpp"
#include "sweep/insertion/stencil.hpp"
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
  int mark = 0;  ///< The one that is put on the item.

  // The two marks that limit the item's slots must last until it is in. One of them can slide to the item.
  // The stencil weighs its gaps by the marks ahead, so if there are any, all its marks last.
  Recipe(const Move& move, int width) {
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
      mark = first_gap - drops_lower;
      dropped_last = drops_lower && drops_upper ? bit(last_gap) : 0;
    } else {
      kernel = Kernel::insert;
      mark = first_gap;
    }
  }

  static std::uint32_t bit(int mark) { return std::uint32_t{1} << mark; }
};

/// Where the kernels of one block's moves write: the block itself, or scratch space on the way there.
template <class S>
class Workspace {
 public:
  Workspace(const Simplex& simplex, const SlotWeights<S>& weights) : plain_{simplex, weights.ones()} {}

  void aim_at(Slab<S> target) { target_ = target, fresh_ = true; }
  /// A block that no move has written to becomes zeros.
  void finish() { output(target_.size, target_.width); }

  /// For a kernel that adds. Only a move's last kernel has the target's shape.
  Slab<S> output(int size, int width) {
    const auto [slab, is_stale] = stale_output(size, width);
    if (is_stale) std::fill_n(slab.cells, plain_.simplex.cells(size, width), S{});
    return slab;
  }

  /// The same, and whether the kernel must overwrite what is there.
  std::pair<Slab<S>, bool> stale_output(int size, int width) {
    if (size == target_.size && width == target_.width) return {target_, std::exchange(fresh_, false)};
    std::swap(scratch_[0], scratch_[1]);
    return {{reserve(scratch_[0], plain_.simplex.cells(size, width)), size, width}, true};
  }

  /// `from` without a mask of its marks.
  Slab<const S> drop(Slab<const S> from, std::uint32_t marks) {
    for (int mark = from.width - 1; marks != 0 && mark >= 0; --mark) {
      if ((marks & Recipe::bit(mark)) == 0) continue;
      const Slab<S> to = output(from.size, from.width - 1);
      vectorised([&] { plain_.gather(from, mark, to.cells); });
      from = {to.cells, to.size, to.width};
    }
    return from;
  }

  /// The transpose of that.
  Slab<const S> restore(Slab<const S> from, std::uint32_t marks) {
    for (; marks != 0; marks &= marks - 1) {
      const Slab<S> to = output(from.size, from.width + 1);
      vectorised([&] { plain_.spread(from.cells, std::countr_zero(marks), to); });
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

  MarkKernels<S, Pass::forward> plain_;  // Its weights are 1.
  Slab<S> target_{nullptr, -1, -1};
  bool fresh_ = false;
  std::array<Buffer<S>, 2> scratch_;
};

/// Runs the moves into one block at a time, or in a backward pass those out of it.
template <class S, Pass pass>
class MoveRunner {
 public:
  MoveRunner(const Simplex& simplex, const SlotWeights<S>& weights,
             const SlotInversions<S>* inversions = nullptr)
      : space(simplex, weights),
        forward_space_(space),
        simplex_(simplex),
        weights_(weights),
        inversions_(inversions) {}

  Workspace<S> space;

  /// `source` is the move's block of the forward layer, whose cells a plain backward pass does not need.
  /// `behind` is its block of the backward layer.
  Traffic<S> run(const Move& move, S factor, Slab<const S> source, Slab<const S> behind) {
    constexpr bool forwards = pass == Pass::forward;
    const Recipe recipe(move, source.width);
    const int size = source.size;
    const int width = source.width - std::popcount(recipe.dropped_first);
    const int inserts = recipe.kernel == Recipe::Kernel::insert;
    const S* before = pass == Pass::backward
                          ? nullptr
                          : (forwards ? space : forward_space_).drop(source, recipe.dropped_first).cells;
    const S* from = forwards ? before : space.restore(behind, recipe.dropped_last).cells;

    Traffic<S> traffic;
    Slab<S> to{nullptr, size + forwards, width + forwards * inserts};
    if (recipe.kernel == Recipe::Kernel::stencil) {
      bool overwrite = false;
      std::tie(to, overwrite) = space.stale_output(to.size, to.width);
      traffic = Stencil<S, pass>{simplex_,         weights_,        from,       to,
                                 recipe.first_gap, recipe.last_gap, move.ahead, factor,
                                 overwrite,        inversions_,     before}
                    .run();
    } else {
      to = space.output(to.size, to.width);
      const S overtaking = weights_.overtaking(move.ahead, move.first_gap);
      const S* inversions = pass == Pass::measuring ? inversions_->points.data() : nullptr;
      const MarkKernels<S, pass> kernels{simplex_, weights_.points.data(), factor * overtaking, 1, inversions,
                                         before};
      S* sums = make_room(sums_, inserts ? 0 : 2 * simplex_.cells(size, recipe.mark));
      vectorised([&] {
        if (!inserts) {
          traffic =
              kernels.slide(from, size, width, recipe.mark, recipe.mark < recipe.first_gap, sums, to.cells);
        } else if (forwards) {
          kernels.spread(from, recipe.mark, to);
        } else {
          traffic = kernels.gather({from, size + 1, width + 1}, recipe.mark, to.cells);
        }
      });
      if constexpr (pass == Pass::measuring) {
        traffic.inversions += traffic.weight * inversions_->overtaking(move.ahead, move.first_gap);
        traffic = {traffic.weight * overtaking, traffic.inversions * overtaking};
      }
    }
    const Slab<const S> made{to.cells, to.size, to.width};
    forwards ? space.drop(made, recipe.dropped_last) : space.restore(made, recipe.dropped_first);
    return traffic;
  }

 private:
  Workspace<S> forward_space_;
  const Simplex& simplex_;
  const SlotWeights<S>& weights_;
  const SlotInversions<S>* inversions_;
  Buffer<S> sums_;
};

/// Fills `to` with the layer after a stage, or in a backward pass with the one before it. `forward` and
/// `behind` are the layers before and after it, as far as the pass needs them. A measuring pass returns the
/// traffic of each move, so that it can be added in order, whichever thread finds it.
template <class S, Pass pass>
std::vector<Traffic<S>> run_stage(const Stage& stage, const Simplex& simplex, const MoveRunner<S, pass>& idle,
                                  const MoveFactors<S>& factors, const S* forward, const S* behind, S* to) {
  constexpr bool forwards = pass == Pass::forward;
  const Transition& t = *stage.transition;
  const LayerLayout sources = stage.sources(simplex);
  const LayerLayout targets = stage.targets(simplex);
  const LayerLayout& layout = forwards ? targets : sources;
  const Blocks& blocks = forwards ? t.targets : t.sources;
  layout.clear_margins(to);

  std::vector<Traffic<S>> traffic(pass == Pass::measuring ? t.moves.size() : 0);
  const std::size_t tasks = stage.seconds < costs::worth_splitting || thread_count() == 1
                                ? 1
                                : std::min<std::size_t>(blocks.widths.size(), 8 * thread_count());
  parallel_for(tasks, [&](std::size_t first) {
    MoveRunner runner = idle;
    for (std::size_t block = first; block < blocks.widths.size(); block += tasks) {
      runner.space.aim_at({to + layout.start(block), stage.size() + forwards, blocks.widths[block]});
      for (int m = blocks.first_move[block]; m >= 0; m = blocks.next_move[m]) {
        const Move& move = t.moves[m];
        const Traffic<S> own =
            runner.run(move, factors.of(move),
                       {pass == Pass::backward ? nullptr : forward + sources.start(move.source), stage.size(),
                        t.sources.widths[move.source]},
                       {forwards ? nullptr : behind + targets.start(move.target), stage.size() + 1,
                        t.targets.widths[move.target]});
        if (pass == Pass::measuring) traffic[m] = own;
      }
      runner.space.finish();
    }
  });
  return traffic;
}

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <vector>

#include "numeric/vectorised.hpp"
#include "support/large_pages.hpp"
#include "sweep/selection/pick_weights.hpp"
#include "sweep/selection/tiling.hpp"

namespace mallownet {

/// The weights that a pass needs, under one model.
template <class S>
struct TileWeights {
  TileWeights(const Model& model, const Tiling& split)
      : tiling(split), outer(model, split.outer, split.reports) {
    const Tile& tile = tiling.tile;
    const PickWeights<S> inner(model, tile.lattice, tiling.reports);
    by_cell.resize(std::size_t{1} * tiling.outer.size() * tile.width());
    vectorised([&] {
      for (int bit = 0; bit < tiling.outer.size(); ++bit) {
        const Item item = tiling.outer.item(bit);
        const CellSpan cells = tile.cells_of[item].within({0, tile.size()});
        for (int cell = cells.first; cell < cells.end; ++cell)
          by_cell[std::size_t{1} * bit * tile.width() + cell] = inner.if_unblocked(item, tile.picked(cell));
      }
      for (int cell = 0; cell < tile.size(); ++cell) {
        for (const Pick& pick : tile.arrivals.at(cell))
          arriving.push_back(inner.of(tile.lattice.item(pick.bit), tile.picked(cell)));
        for (const Pick& pick : tile.departures.at(cell))
          departing.push_back(inner.of(tile.lattice.item(pick.bit), tile.picked(cell)));
      }
    });
  }

  const S* row(int outer_bit) const { return &by_cell[std::size_t{1} * outer_bit * tiling.tile.width()]; }

  const Tiling& tiling;
  PickWeights<S> outer;
  std::vector<S, LargePages<S>> by_cell;  ///< The inner items' part of each outer pick.
  std::vector<S> arriving;                ///< Their part of the tile's own picks.
  std::vector<S> departing;
};

/// One step of a pass: it fills a layer's rows from those of the layer before it, or after it.
template <class S>
struct LevelStep {
  bool forward;
  const TiledLevel& layer;
  S* values;
  const Picks& picks;  ///< To `source`.
  const TiledLevel& source;
  const S* source_values;
  S seed;  ///< The weight at the start of the pass, if that lies in this layer.
};

/// Fills a level, one batch of outer ideals at a time. Two threads must not call the same object.
template <class S>
class TileKernel {
 public:
  explicit TileKernel(const TileWeights<S>& weights)
      : weights_(weights),
        tile_(weights.tiling.tile),
        rows_(batch_size * tile_.width()),
        grid_(rows_.size()),
        rates_(batch_size * tile_.lattice.size()) {}

  void run(const LevelStep<S>& step, std::size_t batch) {
    const std::size_t begin = batch * batch_size;
    const int count = static_cast<int>(std::min<std::size_t>(batch_size, step.layer.size() - begin));
    const CellSpan cells = step.layer.cells(begin);
    if (cells.first > cells_.first || cells.end < cells_.end)
      std::fill_n(grid(cells_.first), cells_.count() * batch_size, S{});
    cells_ = cells;

    std::fill_n(rows_.data(), batch_size * cells.count(), S{});
    for (int lane = 0; lane < count; ++lane) pick_outer(step, begin + lane, &rows_[lane * cells.count()]);
    if (step.picks.all.empty()) rows_[(step.forward ? 0 : tile_.size() - 1) - cells.first] = step.seed;
    transpose(rows_.data(), batch_size, cells.count(), grid(cells.first));
    set_rates(step.layer.level, begin, count);
    step.forward ? pick_inner(tile_.arrivals, weights_.arriving, cells.first, cells.end, 1)
                 : pick_inner(tile_.departures, weights_.departing, cells.end - 1, cells.first - 1, -1);

    S* result = step.values + step.layer.batches[batch].offset;
    transpose(grid(cells.first), cells.count(), batch_size, count == batch_size ? result : rows_.data());
    if (count < batch_size) std::copy_n(rows_.data(), count * cells.count(), result);
  }

  /// The last batch's values in a cell, by lane. They are 0 outside its cells.
  S* grid(int cell) { return grid_.data() + cell * batch_size; }
  /// The outer items' part of picking an inner one, by lane.
  const S* rates(int inner_bit) const { return rates_.data() + inner_bit * batch_size; }
  bool can_pick(int inner_bit) const {
    return cells_.within(tile_.cells_of[tile_.lattice.item(inner_bit)]).count() > 0;
  }

 private:
  using Value = typename Packet<S>::Value;
  static constexpr int stride = Packet<S>::count;

  void pick_outer(const LevelStep<S>& step, std::size_t ideal, S* row) const {
    const Word* picked = step.layer.level.picked(ideal);
    for (const auto [other, bit] : step.picks.at(ideal)) {
      const S weight = weights_.outer.of(weights_.tiling.outer.item(bit), picked);
      const CellSpan shared = cells_.within(step.source.cells(other));
      const S* from = step.source_values + (step.source.origin(other) + shared.first);
      const S* by_cell = weights_.row(bit) + shared.first;
      S* to = row + (shared.first - cells_.first);
#pragma GCC unroll 2
      for (std::ptrdiff_t x = 0, count = shared.count(); x < count; x += stride)
        packet(to + x).value += packet(from + x).value * (packet(by_cell + x).value * weight);
    }
  }

  void set_rates(const Level& level, std::size_t begin, int count) {
    for (int bit = 0; bit < tile_.lattice.size(); ++bit) {
      if (!can_pick(bit)) continue;
      const Item item = tile_.lattice.item(bit);
      for (int lane = 0; lane < count; ++lane)
        rates_[bit * batch_size + lane] = weights_.outer.if_unblocked(item, level.picked(begin + lane));
    }
  }

  void pick_inner(const Picks& picks, const std::vector<S>& weights, int from, int to, int direction) {
    S* const values = grid_.data();
    const S* const all_rates = rates_.data();
    const Pick* const all = picks.all.data();
    const std::uint32_t* const starts = picks.starts.data();
    const S* const pick_weights = weights.data();
    for (int cell = from; cell != to; cell += direction) {
      Value sums[batch_size / stride];
      for (int x = 0; x < batch_size; x += stride)
        sums[x / stride] = packet(values + cell * batch_size + x).value;
      for (std::size_t p = starts[cell]; p < starts[cell + 1]; ++p) {
        const S* other = values + std::size_t{all[p].other} * batch_size;
        const S* rate = all_rates + std::ptrdiff_t{all[p].bit} * batch_size;
        for (int x = 0; x < batch_size; x += stride)
          sums[x / stride] += packet(other + x).value * (packet(rate + x).value * pick_weights[p]);
      }
      for (int x = 0; x < batch_size; x += stride)
        packet(values + cell * batch_size + x).value = sums[x / stride];
    }
  }

  const TileWeights<S>& weights_;
  const Tile& tile_;
  CellSpan cells_{0, 0};
  std::vector<S, LargePages<S>> rows_;  // By lane and cell.
  std::vector<S, LargePages<S>> grid_;  // By cell and lane.
  std::vector<S, LargePages<S>> rates_;
};

}  // namespace mallownet

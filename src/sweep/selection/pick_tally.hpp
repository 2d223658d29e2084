#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "mallownet/inference.hpp"
#include "numeric/spans.hpp"
#include "ranking/groups.hpp"
#include "sweep/selection/lattice_sweep.hpp"

namespace mallownet {

/// Adds up the probabilities of the picks, batch by batch of a backward pass. Each is the weight that reaches
/// its ideal, times its own, times the weight onwards. The item then has the next rank, and beats all that
/// are still unpicked. The sums are kept by cell, which settles the rank and the inner rivals for a whole
/// level.
template <class S>
class PickTally {
 public:
  PickTally(const LatticeSweep<S>& sweep, bool pairwise)
      : sweep_(sweep),
        tiling_(sweep.weights().tiling),
        tile_(tiling_.tile),
        pairwise_(pairwise),
        rivals_(pairwise ? padded(tiling_.outer.size()) : 0),
        rank_(tiling_.items(), tiling_.items()),
        outer_wins_(tiling_.items(), rivals_),
        by_cell_(tiling_.outer.size(), pairwise ? tile_.size() : 0),
        by_pick_(tile_.departures.all.size()),
        outer_flows_(std::size_t{1} * tiling_.outer.size() * tile_.width()),
        is_touched_(tiling_.outer.size()),
        inner_flows_(by_pick_.size() * stride),
        item_flows_(batch_size * tile_.lattice.size()),
        rows_(batch_size * tile_.width()),
        reached_(rows_.size()),
        unpicked_(batch_size * rivals_) {}

  void add(int level, const LevelStep<S>& step, std::size_t batch, TileKernel<S>& kernel) {
    if (level != level_) close_level();
    level_ = level;
    const std::size_t begin = batch * batch_size;
    const int count = static_cast<int>(std::min<std::size_t>(batch_size, step.layer.size() - begin));
    const CellSpan cells = step.layer.cells(begin);
    touched_ = touched_.joined(cells);
    const S* rows = sweep_.values(level) + step.layer.batches[batch].offset;
    for (int lane = 0; lane < count; ++lane) {
      list_unpicked(step.layer.level.picked(begin + lane), rivals_, unpicked_.data() + lane * rivals_);
      add_outer(step, begin + lane, rows + lane * cells.count(), lane);
    }
    if (count < batch_size) {
      std::fill_n(std::copy_n(rows, count * cells.count(), rows_.data()),
                  (batch_size - count) * cells.count(), S{});
      rows = rows_.data();
    }
    transpose(rows, batch_size, cells.count(), reached_.data());
    add_inner(cells, kernel);
    for (int bit = 0; bit < tile_.lattice.size() && pairwise_; ++bit)
      for (int lane = 0; lane < count && kernel.can_pick(bit); ++lane)
        add_wins(tile_.lattice.item(bit), lane, std::exchange(item_flows_[bit * batch_size + lane], S{}));
  }

  void absorb(PickTally& other) {
    other.close_level();
    for (Matrix PickTally::*table : {&PickTally::rank_, &PickTally::outer_wins_, &PickTally::by_cell_})
      add_scaled((this->*table).cells(), 1, (other.*table).cells());
    add_scaled(by_pick_, 1, other.by_pick_);
  }

  /// Returns the marginals of every item.
  Marginals finish() {
    close_level();
    const int items = tiling_.items();
    Marginals result{all_items(items), std::move(rank_), pairwise_ ? Matrix(items, items) : Matrix()};
    if (!pairwise_) return result;
    const Matrix inner = inner_wins();
    for (Item item = 0; item < items; ++item) {
      for (int bit = 0; bit < tiling_.outer.size(); ++bit)
        result.pairwise[item][tiling_.outer.item(bit)] = outer_wins_[item][bit];
      for (int bit = 0; bit < tile_.lattice.size(); ++bit)
        result.pairwise[item][tile_.lattice.item(bit)] = inner[item][bit];
      result.pairwise[item][item] = 0;
    }
    return result;
  }

 private:
  using Value = typename Packet<S>::Value;
  static constexpr int stride = Packet<S>::count;

  // Writes 1 for each bit that is not picked, and otherwise 0.
  static void list_unpicked(const Word* picked, int count, double* unpicked) {
    static constexpr auto by_bits = [] {
      std::array<std::array<double, lanes>, 1 << lanes> table{};
      for (int bits = 0; bits < 1 << lanes; ++bits)
        for (int x = 0; x < lanes; ++x) table[bits][x] = 1 - (bits >> x & 1);
      return table;
    }();
    for (int x = 0; x < count; x += lanes)
      packet(unpicked + x).value = packet(by_bits[(picked[x / 64] >> x % 64) % by_bits.size()].data()).value;
  }

  void add_wins(Item item, int lane, S probability) {
    add_scaled(outer_wins_[item].data(), unpicked_.data() + lane * rivals_, rivals_,
               static_cast<double>(probability));
  }

  void add_outer(const LevelStep<S>& step, std::size_t ideal, const S* row, int lane) {
    const CellSpan cells = step.layer.cells(ideal);
    for (const auto [other, bit] : step.picks.at(ideal)) {
      const Item item = tiling_.outer.item(bit);
      const S weight = sweep_.weights().outer.of(item, step.layer.level.picked(ideal));
      const CellSpan shared = cells.within(step.source.cells(other));
      const S* reached = row + (shared.first - cells.first);
      const S* onwards = step.source_values + (step.source.origin(other) + shared.first);
      const S* by_cell = sweep_.weights().row(bit) + shared.first;
      S* flows = &outer_flows_[std::size_t{1} * bit * tile_.width() + shared.first];
      Value sum{};
      for (int x = 0; x < shared.count(); x += stride) {
        const Value flow =
            packet(reached + x).value * (packet(onwards + x).value * (packet(by_cell + x).value * weight));
        packet(flows + x).value += flow;
        sum += flow;
      }
      is_touched_[bit] = 1;
      add_wins(item, lane, Packet<S>::sum(sum));
    }
  }

  void add_inner(CellSpan cells, TileKernel<S>& kernel) {
    const std::uint32_t* const starts = tile_.departures.starts.data();
    const Pick* const all = tile_.departures.all.data();
    const S* const weights = sweep_.weights().departing.data();
    const S* const grid = kernel.grid(0);
    const S* const rates = kernel.rates(0);
    S* const item_flows = item_flows_.data();
    S* const inner_flows = inner_flows_.data();
    const S* reached = reached_.data();
    for (int cell = cells.first; cell < cells.end; ++cell, reached += batch_size)
      for (std::size_t p = starts[cell], end = starts[cell + 1]; p < end; ++p) {
        const std::ptrdiff_t item = std::ptrdiff_t{all[p].bit} * batch_size;
        const S* onwards = grid + std::size_t{all[p].other} * batch_size;
        const S weight = weights[p];
        Value sum{};
        for (int x = 0; x < batch_size; x += stride) {
          const Value flow = packet(reached + x).value *
                             (packet(onwards + x).value * (packet(rates + item + x).value * weight));
          packet(item_flows + item + x).value += flow;
          sum += flow;
        }
        packet(inner_flows + p * stride).value += sum;
      }
  }

  // By item and inner bit.
  Matrix inner_wins() const {
    const int rivals = padded(tile_.lattice.size());
    Matrix wins(tiling_.items(), rivals);
    std::vector<double> unpicked(rivals);
    const auto add = [&](Item item, double probability) {
      if (probability > 0) add_scaled(wins[item].data(), unpicked.data(), rivals, probability);
    };
    vectorised([&] {
      for (int cell = 0; cell < tile_.size(); ++cell) {
        list_unpicked(tile_.picked(cell), rivals, unpicked.data());
        for (int bit = 0; bit < tiling_.outer.size(); ++bit)
          add(tiling_.outer.item(bit), by_cell_[bit][cell]);
        for (std::size_t p = tile_.departures.starts[cell]; p < tile_.departures.starts[cell + 1]; ++p)
          add(tile_.lattice.item(tile_.departures.all[p].bit), by_pick_[p]);
      }
    });
    return wins;
  }

  void close_level() {
    const CellSpan cells = std::exchange(touched_, no_cells).within({0, tile_.size()});
    for (int bit = 0; bit < tiling_.outer.size(); ++bit) {
      if (std::exchange(is_touched_[bit], 0) == 0) continue;
      const std::span<double> ranks = rank_[tiling_.outer.item(bit)];
      for (int cell = cells.first; cell < cells.end; ++cell) {
        const auto probability = static_cast<double>(
            std::exchange(outer_flows_[std::size_t{1} * bit * tile_.width() + cell], S{}));
        ranks[level_ + tile_.level_of[cell]] += probability;
        if (pairwise_) by_cell_[bit][cell] += probability;
      }
    }
    for (int cell = cells.first; cell < cells.end; ++cell)
      for (std::size_t p = tile_.departures.starts[cell]; p < tile_.departures.starts[cell + 1]; ++p) {
        const Value flows = packet(&inner_flows_[p * stride]).value;
        const auto probability = static_cast<double>(Packet<S>::sum(flows));
        packet(&inner_flows_[p * stride]).value = Value{};
        rank_[tile_.lattice.item(tile_.departures.all[p].bit)][level_ + tile_.level_of[cell]] += probability;
        by_pick_[p] += probability;
      }
  }

  static constexpr CellSpan no_cells{std::numeric_limits<int>::max(), 0};

  const LatticeSweep<S>& sweep_;
  const Tiling& tiling_;
  const Tile& tile_;
  bool pairwise_;
  int rivals_;  // The outer items, padded.

  // These add up over all levels.
  Matrix rank_;
  Matrix outer_wins_;            // By item and outer bit.
  Matrix by_cell_;               // By outer bit and cell.
  std::vector<double> by_pick_;  // By departure within the tile.

  // The same two, for the open level.
  int level_ = 0;
  CellSpan touched_ = no_cells;
  std::vector<S> outer_flows_;
  std::vector<int> is_touched_;  // By outer bit.
  std::vector<S> inner_flows_;

  // For one batch.
  std::vector<S> item_flows_;  // By inner bit and lane.
  std::vector<S> rows_;
  std::vector<S> reached_;  // By cell and lane.
  std::vector<double> unpicked_;
};

}  // namespace mallownet

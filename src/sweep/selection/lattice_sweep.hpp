#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "sweep/range.hpp"
#include "sweep/selection/tile_kernel.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {

/// The logarithm of the total weight of the lattice's rankings, without evidence. Chained twins count once.
double log_normaliser(const Model& model, const Tiling& tiling);

/// The price of a job on this tiling that has the given cost in doubles.
SweepPrice price_of(const std::shared_ptr<const Tiling>& tiling, const Cost& cost);

/// Sums the weights of the rankings that reach each ideal, level by level of the outer lattice.
template <class S>
class LatticeSweep {
 public:
  LatticeSweep(const Attempt<S>& attempt, const Tiling& tiling)
      : attempt_(attempt), tiling_(tiling), weights_(attempt.model, tiling) {}

  /// The total weight, with two layers of values at a time. Each level is listed while the last is summed.
  S total() {
    TiledLevel before;
    TiledLevel layer(tiling_, tiling_.outer.first_level());
    Values old_values;
    for (Values values;; std::swap(values, old_values)) {
      TiledLevel next;
      attempt_.budget.require_memory(before.index_bytes() + 2 * layer.index_bytes() +
                                     (layer.cell_count + before.cell_count) * sizeof(S));
      make_room(values, layer.cell_count);
      take({true, layer, values.data(), layer.level.arrivals, before, old_values.data(), from_log<S>(0)},
           NoWatch(),
           [&] { next = TiledLevel(tiling_, tiling_.outer.level_after(layer.level, before.level)); });
      if (next.size() == 0) return last_cell(layer, values.data());
      before = std::exchange(layer, std::move(next));
    }
  }

  /// The same, but it keeps every layer for the calls below.
  S keep_all() {
    std::size_t cells = 0;
    double index_bytes = 0;
    for (int level = 0; level <= tiling_.outer.size(); ++level) {
      Level ideals =
          level == 0 ? tiling_.outer.first_level()
                     : tiling_.outer.level_after(layers_.back().level, layers_[std::max(level - 2, 0)].level);
      const TiledLevel& layer = layers_.emplace_back(tiling_, std::move(ideals));
      offsets_.push_back(std::exchange(cells, cells + layer.cell_count));
      attempt_.budget.require_memory((index_bytes += layer.index_bytes()) + cells * sizeof(S));
      attempt_.budget.check();
    }
    make_room(kept_, cells);
    for (int level = 0; level <= tiling_.outer.size(); ++level) {
      const int before = std::max(level - 1, 0);
      take({true, layers_[level], &kept_[offsets_[level]], layers_[level].level.arrivals, layers_[before],
            values(before), from_log<S>(0)},
           NoWatch(), [] {});
    }
    return last_cell(layers_.back(), values(tiling_.outer.size()));
  }

  /// Sums the weights onwards from each ideal, times `seed`. After each batch it calls
  /// watch(share, level, step, batch, kernel), and no two calls at once have the same share.
  template <class Watch>
  void backward(S seed, const Watch& watch) {
    const TiledLevel none;
    const int last = tiling_.outer.size();
    const auto departures = [&](int level) {
      return layers_[level].level.departures(level < last ? layers_[level + 1].level : none.level);
    };
    Picks picks = departures(last);
    Values old_values;
    Values values;
    for (int level = last; level >= 0; --level) {
      make_room(values, layers_[level].cell_count);
      const LevelStep<S> step{false,
                              layers_[level],
                              values.data(),
                              picks,
                              level < last ? layers_[level + 1] : none,
                              old_values.data(),
                              seed};
      Picks earlier;
      take(
          step,
          [&](int share, std::size_t batch, TileKernel<S>& kernel) {
            watch(share, level, step, batch, kernel);
          },
          [&] {
            if (level > 0) earlier = departures(level - 1);
          });
      picks = std::move(earlier);
      std::swap(values, old_values);
    }
  }

  /// Throws OutOfRange if the total is too small to be trusted in S.
  double log_probability(S total) const {
    return attempt_.checked(log(total) - log_normaliser(attempt_.model, tiling_));
  }

  const TileWeights<S>& weights() const { return weights_; }
  const TiledLevel& layer(int level) const { return layers_[level]; }
  const S* values(int level) const { return &kept_[offsets_[level]]; }

 private:
  using Values = Buffer<S>;
  struct NoWatch {
    void operator()(int, std::size_t, TileKernel<S>&) const {}
  };

  S last_cell(const TiledLevel& layer, const S* values) const {
    return values[layer.origin(0) + tiling_.tile.size() - 1];
  }

  // Runs `meanwhile` beside the step.
  template <class Watch, class Meanwhile>
  void take(const LevelStep<S>& step, const Watch& watch, const Meanwhile& meanwhile) {
    const std::size_t batches = step.layer.batches.size();
    const double seconds = step.layer.cell_count * tiling_.seconds_per_cell * slowdown<S>;
    const auto shares = std::min(batches, static_cast<std::size_t>(std::clamp<double>(
                                              2 * seconds / costs::worth_splitting, 1, tiling_.shares)));
    while (kernels_.size() < shares) kernels_.emplace_back(weights_);
    const auto sum = [&](std::size_t share) {
      vectorised([&] {
        for (std::size_t batch = batches * share / shares; batch < batches * (share + 1) / shares; ++batch) {
          kernels_[share].run(step, batch);
          watch(static_cast<int>(share), batch, kernels_[share]);
        }
      });
      attempt_.budget.advance(seconds / shares);
    };
    if (shares == 1) return meanwhile(), sum(0);
    parallel_for(shares + 1, [&](std::size_t task) { task == 0 ? meanwhile() : sum(task - 1); });
  }

  Attempt<S> attempt_;
  const Tiling& tiling_;
  TileWeights<S> weights_;
  std::vector<TileKernel<S>> kernels_;  // By share.
  std::vector<TiledLevel> layers_;
  std::vector<std::size_t> offsets_;
  Values kept_;
};

}  // namespace mallownet

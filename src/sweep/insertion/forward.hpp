#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ranking/reports.hpp"
#include "support/large_pages.hpp"
#include "sweep/insertion/program.hpp"
#include "sweep/insertion/slot_weights.hpp"
#include "work/job.hpp"

namespace mallownet {

/// The cells of a LayerLayout. The buffer may be longer, and what lies beyond the layout is left over from
/// earlier.
template <class S>
using Layer = Buffer<S>;

/// The last layers of the branches that stages merge, by their steps' `branch`.
template <class S>
using Ends = std::span<const Layer<S>>;

/// The layer that a stage multiplies by, or null.
template <class S>
const S* merged_by(const Stage& stage, Ends<S> ends) {
  return stage.step->branch < 0 ? nullptr : ends[stage.step->branch].data();
}

/// What the weights of a stage's moves are multiplied by.
template <class S>
struct MoveFactors {
  double log_wrong_odds;
  const S* merged;  ///< It is what merged_by() returns.

  S of_reports(const Move& move) const {
    return from_log<S>(move.wrong_reports == 0 ? 0 : move.wrong_reports * log_wrong_odds);
  }
  S of(const Move& move) const {
    if (move.wrong_reports == 0) return move.factor == 0 ? from_log<S>(0) : merged[move.factor];
    return move.factor == 0 ? of_reports(move) : of_reports(move) * merged[move.factor];
  }
};

/// A copy without the stale cells.
template <class S>
Layer<S> trimmed(const Layer<S>& layer, const LayerLayout& layout) {
  return {layer.begin(), layer.begin() + layout.cells()};
}

/// Applies stages to layers. Two threads must not call the same object. S is double, Wide or Best.
template <class S>
class Forward {
 public:
  Forward(const Model& model, const Simplex& simplex, const Budget& budget)
      : model_(model), simplex_(simplex), budget_(budget) {}

  /// One block without marks, of weight 1.
  static Layer<S> unit_layer();

  void apply(const Stage& stage, const S* from, Ends<S> ends, S* to);

  /// Makes `to` the layer after `stages`, of which there is at least one. `from` may be `to`.
  void advance(std::span<const Stage> stages, const Layer<S>& from, Ends<S> ends, Layer<S>& to);

  /// The same, for stages that run once: it leaves no buffer behind.
  Layer<S> through(std::span<const Stage> stages, const Layer<S>& from, Ends<S> ends);

  /// The last layers of these first branches of a program.
  std::vector<Layer<S>> ends_of(std::span<const std::vector<Stage>> branches);

  /// Calls visit(stage, the layer before it) from the last stage to the first. Many large layers are
  /// made again from checkpoints, as often as it takes to stay within `room` cells.
  void retrace(std::span<const Stage> stages, const Layer<S>& start, Ends<S> ends, double room,
               const std::function<void(const Stage&, const S*)>& visit);

  const SlotWeights<S>& weights_for(const Stage& stage);
  MoveFactors<S> factors_for(const S* merged) const { return {log_wrong_odds_, merged}; }

 private:
  const Model& model_;
  const Simplex& simplex_;
  const Budget& budget_;
  double log_wrong_odds_ = log_wrong_odds(model_.noise());
  SlotWeights<S> weights_;
  Layer<S> spare_;
};

}  // namespace mallownet

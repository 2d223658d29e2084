#pragma once

#include <vector>

#include "support/large_pages.hpp"
#include "sweep/insertion/program.hpp"
#include "sweep/insertion/slot_weights.hpp"
#include "work/job.hpp"

namespace mallownet {

/// The cells of a LayerLayout. Any beyond it are stale, but finite.
template <class S>
using Layer = std::vector<S, LargePages<S>>;

/// Applies stages to layers. One serves one thread of control. S is double, Wide or Best.
template <class S>
class Forward {
 public:
  Forward(const Model& model, const Simplex& simplex, const Budget& budget)
      : model_(model), simplex_(simplex), budget_(budget) {}

  static Layer<S> opening_layer();

  /// `merged` is the last layer of the branch that the stage merges, if any.
  void apply(const Stage& stage, const Layer<S>& from, const Layer<S>* merged, Layer<S>& to);

  /// The layer after `stages`. `ends` are the last layers of earlier branches.
  Layer<S> through(std::span<const Stage> stages, Layer<S> layer, const std::vector<Layer<S>>& ends);

  /// The last layer of every branch.
  std::vector<Layer<S>> ends_of(const Program& program);

  const SlotWeights<S>& weights_for(const Stage& stage);

 private:
  const Model& model_;
  const Simplex& simplex_;
  const Budget& budget_;
  SlotWeights<S> weights_;
};

/// The layer that a stage multiplies by, or null.
template <class S>
const Layer<S>* merged_by(const Stage& stage, const std::vector<Layer<S>>& ends) {
  return stage.step->branch < 0 ? nullptr : &ends[stage.step->branch];
}

/// The least logarithm of an answer that a pass in doubles gets right.
double least_safe_log_for(const Plan& plan);

/// Whether a pass over `plan` that came to `total` has lost nothing to underflow.
template <class S>
bool is_safe(const Plan& plan, S total) {
  return !std::is_same_v<S, double> || log(total) > least_safe_log_for(plan);
}

}  // namespace mallownet

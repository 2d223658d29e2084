#pragma once

#include <functional>
#include <span>

#include "sweep/insertion/forward.hpp"

// THE BACKWARD PASS. P(evidence) is linear in each layer. The backward layer holds its derivative in each
// cell: the weight of all that is still to come, given that placement. It is the next backward layer times
// the transpose of the stage between them, and the last one is 1. A merge is linear in the merged branch's
// last layer too, and the derivative in that starts the branch's own backward pass.
//
// So a way through a stage has the posterior probability
//
//     forward[its source] * weight(its slots) * backward[its target] / P(evidence).
//
// A slot's weight is q^inversions times a scale, so the derivative of ln P in the stage's theta is that of
// the scale's logarithm, less the inversions that are expected under those probabilities.
namespace mallownet {

/// What is expected of one stage, times P(evidence).
template <class S>
struct StageCounts {
  S inversions{};
  S wrong_reports{};
};

/// Applies the transposes of stages to backward layers. Two threads must not call the same object. S is
/// double or Wide.
template <class S>
class Backward {
 public:
  Backward(const Model& model, const Simplex& simplex, const Budget& budget)
      : model_(model), simplex_(simplex), budget_(budget), forward_(model, simplex, budget) {}

  /// Makes `to` the backward layer before `stages`, given the one after them, which may be `to`.
  void retreat(std::span<const Stage> stages, const Layer<S>& after, Ends<S> ends, Layer<S>& to);

  /// The same in place, while the forward layers are retraced from `start` within `room` cells. That gives
  /// the backward layers at the `ends`, which go into `behind_ends`. It also gives each stage's counts,
  /// which go to visit(stage, its inversions' derivative in the prior, the counts).
  void measure(std::span<const Stage> stages, const Layer<S>& start, Ends<S> ends, double room,
               Layer<S>& layer, std::span<Layer<S>> behind_ends,
               const std::function<void(const Stage&, double, const StageCounts<S>&)>& visit);

 private:
  // Returns the counts, if it `measures`.
  template <bool measures>
  StageCounts<S> apply(const Stage& stage, const S* after, const S* merged, const S* forward,
                       S* behind_merged);

  const Model& model_;
  const Simplex& simplex_;
  const Budget& budget_;
  Forward<S> forward_;
  SlotInversions<S> inversions_;
  Layer<S> spare_;  // What apply() fills.
};

}  // namespace mallownet

#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "mallownet/model.hpp"
#include "ranking/relations.hpp"

namespace mallownet {

/// A ranking's penalty is a sum over its pairs: a theta for each inversion, and -ln r for each wrong report.
class PairCosts {
 public:
  PairCosts(const Model& model, const Relations& relations);

  const Model& model() const { return model_; }
  /// The largest penalty of an inversion, or of the reports on one pair.
  double steepest() const { return steepest_; }
  /// Of the reference ranking.
  double log_weight() const;

  /// costs[other] is what the pair adds to the penalty if `item` comes second rather than first. No term
  /// counts for more than `cap`.
  void of_losing(Item item, std::span<double> costs, double cap = HUGE_VAL) const;

 private:
  const Model& model_;
  std::vector<std::vector<std::pair<Item, double>>>
      reported_;  // By item: a rival, and the cost of losing to it.
  double steepest_ = 0;
};

}  // namespace mallownet

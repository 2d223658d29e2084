#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "mallownet/model.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "ranking/relations.hpp"
#include "ranking/reports.hpp"

namespace mallownet {

/// A ranking's penalty is a sum over its pairs: a theta for each inversion, and -ln r for each wrong report.
class PairCosts {
 public:
  PairCosts(const Model& model, const Relations& relations) : model_(model), reported_(model.size()) {
    for (const Model::Node& node : model.nodes()) steepest_ = std::max(steepest_, node.theta);
    for (const Report& report : relations.reports) {
      const double cost = -log_wrong_odds(model.noise()) * report.count;
      reported_[report.winner].emplace_back(report.loser, cost);
      reported_[report.loser].emplace_back(report.winner, -cost);
      steepest_ = std::max(steepest_, cost);
    }
  }

  const Model& model() const { return model_; }
  /// The largest penalty of an inversion, or of the reports on one pair.
  double steepest() const { return steepest_; }
  /// Returns ln P(the reference ranking), with a factor r for each report against it.
  double log_weight() const {
    double sum = ranking_log_probability(model_, all_items(model_.size()));
    for (Item item = 0; item < model_.size(); ++item)
      for (const auto& [rival, cost] : reported_[item]) sum -= rival < item ? std::max(cost, 0.0) : 0;
    return sum;
  }

  /// costs[other] is what the pair adds to the penalty if `item` comes second rather than first. No term
  /// counts for more than `cap`.
  void of_losing(Item item, std::span<double> costs, double cap = HUGE_VAL) const {
    const auto fill = [&](Item first, Item last, double theta) {
      std::fill_n(&costs[first], last + 1 - first, (first > item ? 1 : -1) * std::min(theta, cap));
    };
    model_.for_each_earlier(item, fill);
    model_.for_each_later(item, fill);
    costs[item] = 0;
    for (const auto& [rival, cost] : reported_[item]) costs[rival] += std::clamp(cost, -cap, cap);
  }

 private:
  const Model& model_;
  // For each item, those that it shares a report with, and the cost of losing to each.
  std::vector<std::vector<std::pair<Item, double>>> reported_;
  double steepest_ = 0;
};

}  // namespace mallownet

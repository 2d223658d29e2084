#include "estimate/pair_costs.hpp"

#include <algorithm>

#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "ranking/reports.hpp"

namespace mallownet {

PairCosts::PairCosts(const Model& model, const Relations& relations)
    : model_(model), reported_(model.size()) {
  for (const Model::Node& node : model.nodes()) steepest_ = std::max(steepest_, node.theta);
  for (const Report& report : relations.reports) {
    const double cost = -log_wrong_odds(model.noise()) * report.count;
    reported_[report.winner].emplace_back(report.loser, cost);
    reported_[report.loser].emplace_back(report.winner, -cost);
    steepest_ = std::max(steepest_, cost);
  }
}

double PairCosts::log_weight() const {
  double sum = ranking_log_probability(model_, all_items(model_.size()));
  for (Item item = 0; item < model_.size(); ++item)
    for (const auto& [rival, cost] : reported_[item]) sum -= rival < item ? std::max(cost, 0.0) : 0;
  return sum;
}

void PairCosts::of_losing(Item item, std::span<double> costs, double cap) const {
  const auto fill = [&](Item first, Item last, double theta) {
    std::fill_n(&costs[first], last + 1 - first, (first > item ? 1 : -1) * std::min(theta, cap));
  };
  model_.for_each_earlier(item, fill);
  model_.for_each_later(item, fill);
  costs[item] = 0;
  for (const auto& [rival, cost] : reported_[item]) costs[rival] += std::clamp(cost, -cap, cap);
}

}  // namespace mallownet

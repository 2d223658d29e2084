#include "learn/em/ascent.hpp"

#include <algorithm>
#include <cmath>

#include "work/parallel.hpp"

namespace mallownet {

Ascent::Ascent(const Dataset& data, Candidate start, double seconds_each, const Resources& resources,
               const Deadline& deadline)
    : rows_(data),
      resources_(resources),
      deadline_(deadline),
      best_(std::move(start)),
      remembered_model_(best_.model) {
  const std::vector<Item> places = places_in(best_.order);
  const auto relabelled = [&](const PartialOrder& order) { return order.relabelled(places, order.size()); };
  const auto price = [&](const PartialOrder& order) {
    return price_probability(best_.model, relabelled(order), resources);
  };
  std::vector<Priced> rows = require_within_reach(data, rows_, price, resources);
  solve_rest(rows, resources, [&](std::size_t i) {
    return log_probability(best_.model, relabelled(rows_.rows[i]->order), resources);
  });
  best_.log_likelihood = weighted_sum(rows);
  best_seconds_ = total_cost(rows).seconds;
  summary_.trace.push_back(best_.log_likelihood);
  resources_.seconds = std::min(resources.seconds, std::max(seconds_each, 4 * best_seconds_));
}

double Ascent::weighted_sum(std::span<const Priced> rows) const {
  double sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) sum += rows_.voters[i] * *rows[i].log_probability;
  return sum;
}

double Ascent::log_likelihood(const Ranking& order, const Model& model) {
  const std::size_t most_remembered = 2 * rows_.size() + 500'000 / model.size();
  const bool is_same =
      has_same_shape(model, remembered_model_) && thetas_of(model) == thetas_of(remembered_model_);
  if (!is_same || remembered_.size() > most_remembered) remembered_.clear();
  remembered_model_ = model;

  const std::vector<Item> places = places_in(order);
  std::vector<PartialOrder> evidence(rows_.size());
  std::vector<Priced> rows(rows_.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    deadline_.check();
    evidence[i] = rows_.rows[i]->order.relabelled(places, model.size());
    const auto known = remembered_.find(evidence[i]);
    rows[i] = known != remembered_.end() ? known->second : price_probability(model, evidence[i], resources_);
  });
  if (!is_within(total_cost(rows), resources_)) {
    ++summary_.models_out_of_reach;
    return -HUGE_VAL;
  }
  last_seconds_ = total_cost(rows).seconds;
  solve_rest(rows, resources_, [&](std::size_t i) {
    deadline_.check();
    return log_probability(model, evidence[i], resources_);
  });
  for (std::size_t i = 0; i < rows.size(); ++i) remembered_.try_emplace(std::move(evidence[i]), rows[i]);
  return weighted_sum(rows);
}

double Ascent::offer(const Ranking& order, const Model& model, double least_gain) {
  const double value = log_likelihood(order, model);
  const double gain = value - best_.log_likelihood;
  if (gain >= least_gain) {
    best_ = {order, model, value};
    best_seconds_ = last_seconds_;
    summary_.trace.push_back(value);
  }
  return gain;
}

}  // namespace mallownet

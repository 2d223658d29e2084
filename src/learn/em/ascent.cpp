#include "learn/em/ascent.hpp"

#include <algorithm>
#include <cmath>

#include "work/parallel.hpp"

namespace mallownet {

Ascent::Ascent(const Dataset& data, Candidate start, double seconds_each, const Resources& resources,
               const Budget& budget)
    : rows_(data),
      resources_(resources),
      budget_(budget),
      best_(std::move(start)),
      remembered_model_(best_.model) {
  const std::vector<Item> places = places_in(best_.order);
  const Model tied = best_.model.tied();
  const auto plan = [&](const PartialOrder& order) {
    return plan_row(tied, order.relabelled(places, order.size()), rows_.size(), resources);
  };
  std::vector<RowQuery> rows = plan_rows(data, rows_, plan, resources);
  best_.log_likelihood = solve_rows(rows, rows_.voters, resources);
  best_seconds_ = total_cost(rows).seconds;
  summary_.trace.push_back(best_.log_likelihood);
  resources_.seconds = std::min(resources.seconds, std::max(seconds_each, 4 * best_seconds_));
}

double Ascent::log_likelihood(const Ranking& order, const Model& model) {
  const std::size_t most_remembered = 2 * rows_.size() + 500'000 / model.size();
  const bool is_same =
      has_same_shape(model, remembered_model_) && model.thetas() == remembered_model_.thetas();
  if (!is_same || remembered_.size() > most_remembered) remembered_.clear();
  remembered_model_ = model;

  const std::vector<Item> places = places_in(order);
  std::vector<PartialOrder> evidence(rows_.size());
  std::vector<RowQuery> rows(rows_.size());
  const Model tied = model.tied();
  parallel_for(rows.size(), [&](std::size_t i) {
    budget_.check();
    evidence[i] = rows_.rows[i]->order.relabelled(places, model.size());
    const auto known = remembered_.find(evidence[i]);
    rows[i] =
        known != remembered_.end() ? known->second : plan_row(tied, evidence[i], rows.size(), resources_);
  });
  if (!total_cost(rows).fits(resources_.limit())) {
    ++summary_.models_out_of_reach;
    return -HUGE_VAL;
  }
  last_seconds_ = total_cost(rows).seconds;
  const double sum = solve_rows(rows, rows_.voters, budget_.share(0, resources_.limit()));
  for (std::size_t i = 0; i < rows.size(); ++i) remembered_.try_emplace(std::move(evidence[i]), rows[i]);
  return sum;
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

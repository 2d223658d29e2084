#include "mallownet/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "learn/rows.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// An answer tells as much of the ranking as it is uncertain, so the best pair is the most evenly matched.
std::optional<Question> most_open_pair(const Matrix& pairwise) {
  std::optional<Question> best;
  double distance = 0.5 - 1e-12;
  for (Item a = 0; a < pairwise.rows(); ++a)
    for (Item b = a + 1; b < pairwise.rows(); ++b)
      if (std::abs(pairwise[a][b] - 0.5) < distance - 1e-12) {  // Rounding picks no winner.
        distance = std::abs(pairwise[a][b] - 0.5);
        best = {a, b, pairwise[a][b]};
      }
  return best;
}

MarginalQuery query_for(const PredictOptions& options) {
  return {.rank = options.top > 0 || !options.next, .pairwise = options.next};
}

Cost cost_of(const Model& model, const PartialOrder& evidence, const PredictOptions& options,
             const Resources& resources) {
  Cost cost = marginals_cost(model, evidence, query_for(options), resources);
  if (!options.events.empty()) cost = cost.then(probability_cost(model, evidence, resources));
  for (const PartialOrder& event : options.events)
    if (event.cycle_with(evidence).empty())
      cost = cost.then(probability_cost(model, event.joined(evidence), resources));
  return cost;
}

Prediction predict_one(const Model& model, const PartialOrder& evidence, const PredictOptions& options,
                       const Resources& resources) {
  const Marginals tables = marginals(model, evidence, query_for(options), resources);
  Prediction result{.clusters = tables.clusters};
  for (Item item = 0; item < model.size(); ++item) {
    double mean = 0;
    for (int other = 0; other < model.size(); ++other)
      mean += tables.rank.rows() > 0 ? other * tables.rank[item][other]
                                     : (other != item) * tables.pairwise[other][item];
    result.expected_ranks.push_back(mean);
    if (options.top == 0) continue;
    const std::span<const double> first = tables.rank[item].first(options.top);
    result.top.push_back(std::min(std::reduce(first.begin(), first.end()), 1.0));
  }
  if (options.next) result.next = most_open_pair(tables.pairwise);
  const double given = options.events.empty() ? 0 : log_probability(model, evidence, resources);
  for (const PartialOrder& event : options.events) {
    const bool can_hold = event.cycle_with(evidence).empty();
    const double both = can_hold ? log_probability(model, event.joined(evidence), resources) : -HUGE_VAL;
    result.events.push_back(std::min(std::exp(both - given), 1.0));
  }
  return result;
}

}  // namespace

std::vector<double> expected_ranks(const Model& model) {
  if (!model.is_mixture()) return prior_mean_ranks(model);
  std::vector<double> means(model.size());
  for (const Cluster& cluster : model.clusters()) {
    const std::vector<double> own = prior_mean_ranks(cluster.model);
    for (Item item = 0; item < model.size(); ++item)
      means[item] += cluster.weight * own[cluster.places[item]];
  }
  return means;
}

// Ranks that differ only by rounding keep the reference order.
Ranking by_expected_rank(std::span<const double> ranks) {
  Ranking order = all_items(static_cast<int>(ranks.size()));
  std::ranges::stable_sort(order, {}, [&](Item item) { return std::round(ranks[item] * 0x1p24 + 0.123); });
  return order;
}

std::vector<Prediction> predict(const Model& model, const Dataset& data, const PredictOptions& options,
                                const Resources& resources) {
  if (options.top < 0) throw std::invalid_argument("the top cannot be negative");
  if (options.top > model.size())
    throw InputError(fmt::format("there is no top {} among {} items", options.top, model.size()));
  data.voters();  // It checks the rows.
  if (!std::ranges::is_sorted(data.matches_in(model.names())))
    return predict(model, data.over(model.names()), options, resources);
  const double cells = 2.0 * static_cast<double>(data.rows.size()) * model.size() * (options.top > 0 ? 2 : 1);
  resources.require({.memory_bytes = cells * sizeof(double)}, data.source + ": holding every voter's answer");

  const DistinctRows rows(data);
  const Resources each{resources.memory_bytes, resources.seconds};
  const std::vector<Cost> costs = price_rows(
      rows, [&](std::size_t i) { return cost_of(model, rows.rows[i]->order, options, each); },
      "the prediction", resources);
  const Budget budget(resources, total_cost(costs).seconds);
  std::vector<Prediction> distinct(rows.size());
  run_within_memory(costs, resources.memory_bytes, [&](std::size_t i, int) {
    distinct[i] = predict_one(model, rows.rows[i]->order, options, budget.share(costs[i].seconds));
  });
  std::vector<Prediction> result;
  result.reserve(data.rows.size());
  for (const std::size_t i : rows.kind_of_row) result.push_back(distinct[i]);
  return result;
}

}  // namespace mallownet

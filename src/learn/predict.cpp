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

// The queries on one voter.
class VoterPlan {
 public:
  VoterPlan(const Model& tied, const PartialOrder& evidence, const PredictOptions& options,
            const Resources& resources)
      : options_(options),
        tables_(prepare_marginals(tied, evidence, query_for(options), resources)),
        cost_(tables_.cost()) {
    if (options.events.empty()) return;
    const auto plan = [&](const PartialOrder& order) {
      Prepared<double> query = prepare_probability(tied, order, resources);
      cost_ = cost_.then(query.cost());
      return query;
    };
    given_ = plan(evidence);
    for (const PartialOrder& event : options.events)
      events_.push_back(event.cycle_with(evidence).empty() ? std::optional(plan(event.joined(evidence)))
                                                           : std::nullopt);
  }

  const Cost& cost() const { return cost_; }

  Prediction run(const Resources& resources) const {
    const Marginals tables = tables_.run(resources);
    const int items = static_cast<int>(tables.items.size());
    Prediction result{.clusters = tables.clusters};
    for (Item item = 0; item < items; ++item) {
      double mean = 0;
      for (int other = 0; other < items; ++other)
        mean += tables.rank.rows() > 0 ? other * tables.rank[item][other]
                                       : (other != item) * tables.pairwise[other][item];
      result.expected_ranks.push_back(mean);
      if (options_.top == 0) continue;
      const std::span<const double> first = tables.rank[item].first(options_.top);
      result.top.push_back(std::min(std::reduce(first.begin(), first.end()), 1.0));
    }
    if (options_.next) result.next = most_open_pair(tables.pairwise);
    const double given = given_ ? given_->run(resources) : 0;
    for (const std::optional<Prepared<double>>& both : events_)
      result.events.push_back(both ? std::min(std::exp(both->run(resources) - given), 1.0) : 0);
    return result;
  }

 private:
  const PredictOptions& options_;
  Prepared<Marginals> tables_;
  Cost cost_;
  std::optional<Prepared<double>> given_;
  std::vector<std::optional<Prepared<double>>> events_;  // With the evidence. Nothing where the two clash.
};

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

std::vector<Prediction> predict(const Model& model, const Dataset& given, const PredictOptions& options,
                                const Resources& resources) {
  if (options.top < 0) throw std::invalid_argument("the top cannot be negative");
  if (options.top > model.size())
    throw InputError(fmt::format("there is no top {} among {} items", options.top, model.size()));
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const double cells = 2.0 * static_cast<double>(data.rows.size()) * model.size() * (options.top > 0 ? 2 : 1);
  resources.require({.memory_bytes = cells * sizeof(double)}, data.source + ": holding every voter's answer");

  const DistinctRows rows(data);
  const Resources each{resources.memory_bytes, resources.seconds};
  const Model tied = model.tied();
  const auto plan = [&](std::size_t i) { return VoterPlan(tied, rows.rows[i]->order, options, each); };
  std::vector<Prediction> distinct(rows.size());
  const auto price = [&](std::size_t i) {
    const VoterPlan voter = plan(i);
    if (is_quick(voter.cost(), each)) distinct[i] = voter.run(each);
    return voter.cost();
  };
  std::vector<Cost> costs = price_rows(rows, price, "the prediction", resources);
  for (Cost& cost : costs)
    if (is_quick(cost, each)) cost = {};
  const Budget budget(resources, total_cost(costs).seconds);
  run_within_memory(costs, resources.memory_bytes, [&](std::size_t i, int) {
    if (distinct[i].expected_ranks.empty()) distinct[i] = plan(i).run(budget.share(costs[i].seconds));
  });
  std::vector<Prediction> result;
  result.reserve(data.rows.size());
  for (const std::size_t i : rows.kind_of_row) result.push_back(distinct[i]);
  return result;
}

}  // namespace mallownet

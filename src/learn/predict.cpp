#include "mallownet/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "estimate/sampling.hpp"
#include "learn/rows.hpp"
#include "numeric/spans.hpp"
#include "ranking/clusters.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"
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
    Prediction result{{.clusters = tables.clusters}};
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
    if (options_.approximate)
      for (const auto part : {&Expectations::expected_ranks, &Expectations::top, &Expectations::events,
                              &Expectations::clusters})
        (result.standard_error.*part).resize((result.*part).size());
    return result;
  }

 private:
  const PredictOptions& options_;
  Prepared<Marginals> tables_;
  Cost cost_;
  std::optional<Prepared<double>> given_;
  std::vector<std::optional<Prepared<double>>> events_;  // With the evidence. Nothing where the two clash.
};

// Adds each item's rank to the first row of `sums`, and whether it is in the top to the second.
//
// Under Mallows, a stretch of unnamed items is in the model's own order whatever ranks it takes. So the draws
// need only tell the rank of its first item, its second and so on, and the closed form says which item that
// is. That takes out most of the noise. Longer stretches would take out more, at a cost that grows with them.
void tally_ranks(const Cluster& cluster, const PartialOrder& evidence, int top,
                 std::span<const Ranking> draws, Matrix& sums) {
  const Model& model = cluster.model;
  const int longest = model.has_one_theta() ? 256 : 1;
  const std::vector<int> named = group_of_each(model.size(), {items_named_by(in_cluster(evidence, cluster))});
  Group first = all_items(model.size());  // Of each item's stretch.
  for (Item item = 1; item < model.size(); ++item)
    if (named[item] < 0 && named[item - 1] < 0 && item - first[item - 1] < longest)
      first[item] = first[item - 1];

  Matrix own(sums.rows(), model.size());
  for (const Ranking& draw : draws) {
    Group next = first;
    for (int rank = 0; rank < model.size(); ++rank) {
      const int turn = next[first[draw[rank]]]++;
      own[0][turn] += rank;
      if (rank < top) ++own[1][turn];
    }
  }
  for (int row = 0; row < sums.rows(); ++row) {
    for (int end = model.size(); end > 0; end = first[end - 1])
      if (const int length = end - first[end - 1]; length > 1)
        average_over_ranks(Model::mallows(length, model.node(0).theta),
                           own[row].subspan(end - length, length));
    std::ranges::copy(looked_up(own[row], cluster.places), sums[row].begin());
  }
}

Prediction estimate_voter(const Model& model, const PartialOrder& evidence, const PredictOptions& options,
                          const EstimateOptions& estimates, const Resources& resources) {
  const Budget budget(resources, 1 + options.events.size() + options.next);
  const auto tally = [&](const Cluster& cluster, std::span<Ranking> draws, Matrix& sums, Random&) {
    tally_ranks(cluster, evidence, options.top, draws, sums);
  };
  const auto [values, errors, total] =
      posterior_means(model, evidence, options.top > 0 ? 2 : 1, 0, tally, estimates, budget.share(1));
  const auto from_rows = [](const Matrix& table, const Memberships& memberships) {
    const auto all = table.cells().begin();
    return Expectations{
        {all, all + table.columns()}, {all + table.columns(), table.cells().end()}, {}, memberships.clusters};
  };
  Prediction result{from_rows(values, total.value), {}, false, from_rows(errors, total.standard_error)};

  const auto chance_of = [&](const PartialOrder& event) {
    const auto [value, error] = estimate_log_conditional(model, event, evidence, estimates, budget.share(1));
    return Mean{std::exp(value), std::exp(value) * error};
  };
  for (const PartialOrder& event : options.events) {
    const auto [value, error] = chance_of(event);
    result.events.push_back(value);
    result.standard_error.events.push_back(error);
  }
  // An item that is known to beat another leads it by a whole rank or more.
  const std::vector<double>& ranks = result.expected_ranks;
  const Ranking order = by_expected_rank(ranks);
  double closest = 1 - 1e-9;
  for (int r = 1; options.next && r < model.size(); ++r)
    if (const double gap = ranks[order[r]] - ranks[order[r - 1]]; gap < closest) {
      closest = gap;
      result.next = {order[r - 1], order[r], 0};
    }
  if (std::optional<Question>& next = result.next)
    next->probability = chance_of(PartialOrder(model.size(), {{{next->first}, {next->second}}})).value;
  return result;
}

}  // namespace

std::vector<double> expected_ranks(const Model& model) {
  std::vector<double> means(model.size());
  if (!model.is_mixture()) {
    std::iota(means.begin(), means.end(), 0);
    average_over_ranks(model, means);
  }
  for (const Cluster& cluster : model.clusters())
    add_scaled(means, cluster.weight, looked_up(expected_ranks(cluster.model), cluster.places));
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
  misuse_if(options.top < 0, "the top cannot be negative");
  if (options.top > model.size())
    throw InputError(fmt::format("there is no top {} among {} items", options.top, model.size()));
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const double cells = 2.0 * static_cast<double>(data.rows.size()) * model.size() *
                       (options.top > 0 ? 2 : 1) * (options.approximate ? 2 : 1);
  resources.require({.memory_bytes = cells * sizeof(double)}, data.source + ": holding every voter's answer");

  const DistinctRows rows(data);
  const std::optional<EstimateOptions> approximate = shared_among(rows.size(), options.approximate);
  const Resources each{resources.memory_bytes, approximate ? approximate->effort : resources.seconds};
  const Model tied = model.tied();
  const auto plan = [&](std::size_t i) { return VoterPlan(tied, rows.rows[i]->order, options, each); };
  std::vector<Prediction> distinct(rows.size());
  const auto price = [&](std::size_t i) {
    const VoterPlan voter = plan(i);
    if (is_quick(voter.cost(), each)) distinct[i] = voter.run(each);
    distinct[i].exact = !approximate || (!approximate->always_sample && voter.cost().fits(each.limit()));
    return distinct[i].exact ? voter.cost() : each.limit();
  };
  const std::vector<Cost> costs = price_rows(
      rows, price, "the prediction",
      {resources.memory_bytes, approximate ? HUGE_VAL : resources.seconds, resources.progress}, &model);
  const Budget budget(resources, total_cost(costs).seconds);
  run_within_memory(costs, resources.memory_bytes, [&](std::size_t i, int) {
    const Resources share = budget.share(costs[i].seconds);
    if (!distinct[i].exact)
      distinct[i] = estimate_row(rows, i, *approximate, [&](const EstimateOptions& own) {
        return estimate_voter(tied, rows.rows[i]->order, options, own, share);
      });
    if (distinct[i].expected_ranks.empty()) distinct[i] = plan(i).run(share);
  });
  return looked_up(distinct, rows.kind_of_row);
}

}  // namespace mallownet

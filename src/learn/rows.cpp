#include "learn/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "estimate/catalogue_sampler.hpp"
#include "estimate/sampling.hpp"
#include "mallownet/error.hpp"
#include "numeric/q_numbers.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

std::string describe(const Dataset& data, const Row& row, const Cost& cost) {
  const std::string voter = row.voter.empty() ? "" : fmt::format(", voter {}", row.voter);
  if (!std::isfinite(cost.seconds))
    return fmt::format("\n  {}:{}{}: has too many states to count", data.source, row.line, voter);
  return fmt::format("\n  {}:{}{}: needs at least {} and {}", data.source, row.line, voter,
                     show_seconds(cost.seconds), show_bytes(cost.memory_bytes));
}

bool is_one_pair(const PartialOrder& order) {
  if (order.chains().empty()) return order.reports().size() == 1 && order.reports()[0].count == 1;
  return order.reports().empty() && order.chains().size() == 1 && mentions_in(order.chains()[0]) == 2;
}

// An item beats the one d places before it with probability q^d (d - the mean of [d]) / [d + 1] (Mallows
// 1957).
double log_pair_probability(const Model& model, const PartialOrder& pair) {
  const bool is_report = pair.chains().empty();
  const Item winner = is_report ? pair.reports()[0].winner : pair.chains()[0][0][0];
  const Item loser = is_report ? pair.reports()[0].loser : pair.chains()[0][1][0];
  const double theta = model.node(0).theta;
  const int d = std::abs(winner - loser);
  const double log_upset = std::log((d - q_mean(d, theta)) / q_number(d + 1, theta)) - theta * d;
  const double log_holds = winner > loser ? log_upset : std::log1p(-std::exp(log_upset));
  const double noise = is_report ? model.noise() : 0;
  return noise == 0 ? log_holds : std::log(noise + (1 - 2 * noise) * std::exp(log_holds));
}

// Boost's hash would add a tenth to the time of scoring a small data set.
struct OrderHash {
  std::size_t operator()(const PartialOrder& order) const {
    std::size_t hash = 0;
    for (const Chain& chain : order.chains())
      for (const Group& group : chain) {
        for (const Item item : group) hash = (hash + item + 1) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
      }
    for (const auto& [winner, loser, count] : order.reports())
      for (const int part : {winner, loser, count})
        hash = (hash + part + 1) * 0x9E3779B97F4A7C15U ^ hash >> 29;
    return hash;
  }
};

}  // namespace

DistinctRows::DistinctRows(const Dataset& whole) : data(&whole) {
  std::unordered_map<std::reference_wrapper<const PartialOrder>, std::size_t, OrderHash,
                     std::equal_to<PartialOrder>>
      kinds(whole.rows.size());
  for (const Row& row : whole.rows) {
    const auto [kind, is_new] = kinds.try_emplace(row.order, size());
    if (is_new) {
      rows.push_back(&row);
      voters.push_back(0);
    }
    voters[kind->second] += row.count;
    kind_of_row.push_back(kind->second);
  }
}

DistinctRows DistinctRows::only(std::span<const std::size_t> kept) const {
  DistinctRows some;
  some.data = data;
  some.rows = looked_up(rows, kept);
  some.voters = looked_up(voters, kept);
  return some;
}

std::vector<Cost> price_rows(const DistinctRows& rows, const std::function<Cost(std::size_t)>& price,
                             std::string_view what, const Resources& resources, const Model* model) {
  constexpr int most_named = 10;
  constexpr std::size_t most_in_batch = 2048;
  std::vector<Cost> costs(rows.size());
  const Budget budget(resources, rows.size());

  std::string named;
  int count = 0;
  bool has_estimate = model != nullptr;
  // A hopeless row is slow to price, so batches start small and stop once enough rows can be named.
  std::size_t priced = 0;
  while (priced < rows.size() && count < most_named) {
    const std::size_t batch = std::min({rows.size() - priced, priced + most_named, most_in_batch});
    parallel_for(batch, [&](std::size_t i) { costs[priced + i] = price(priced + i); });
    for (const std::size_t end = priced + batch; priced < end; ++priced)
      if (!costs[priced].fits(resources.limit()) && count++ < most_named) {
        named += describe(*rows.data, *rows.rows[priced], costs[priced]);
        has_estimate = has_estimate && can_estimate(*model, rows.rows[priced]->order, resources);
      }
    budget.advance(batch);
  }
  if (count > most_named || priced < rows.size()) named += "\n  Later rows are not listed.";
  try {
    resources.require(total_cost(costs), fmt::format("{}: {}", rows.data->source, what));
  } catch (LimitError& error) {
    if (count > 0)
      error =
          LimitError(fmt::format("these rows are beyond exact reach, where the limits are {} and {}:{}",
                                 show_seconds(resources.seconds), show_bytes(resources.memory_bytes), named),
                     error.remedy, error.needed, error.allowed);
    error.has_estimate = has_estimate;
    throw;
  }
  return costs;
}

std::optional<EstimateOptions> shared_among(std::size_t rows, std::optional<EstimateOptions> options) {
  if (options) options->effort *= std::min(3.0 / rows, 1.0);
  return options;
}

bool is_quick(const Cost& cost, const Resources& resources) {
  constexpr double most_at_once = 1000;  // Rows that are solved while others are planned.
  return cost.fits(
      {std::min(resources.seconds, costs::worth_threads), resources.memory_bytes / most_at_once});
}

double planning_seconds(const PartialOrder& order) {
  if (order.is_one_chain()) return 0;
  double named = 2.0 * order.reports().size();
  for (const Chain& chain : order.chains()) named += mentions_in(chain);
  named = std::min<double>(named, order.size());
  return costs::row_plan + costs::row_plan_item * order.size() + costs::row_plan_pair * named * named;
}

RowPlan::RowPlan(const Model& model, std::span<const Item> places, const DistinctRows& rows,
                 const std::optional<EstimateOptions>& approximate, const Resources& resources)
    : values_(rows.size()), open_(rows.size()) {
  constexpr double share_for_plans = 0.05;
  const auto tied = std::make_shared<const Model>(model.tied());
  const Resources each{resources.memory_bytes, approximate ? approximate->effort : resources.seconds};
  const bool is_mallows = model.has_one_theta();
  const auto plan = [&](std::size_t i, const PartialOrder& order) -> Cost {
    if (order.is_one_chain()) {
      values_[i] = {log_probability(*tied, order), 0};
      return {.seconds = model.size() * costs::graded_item};
    }
    if (is_mallows && is_one_pair(order)) {
      values_[i] = {log_pair_probability(model, order), 0};
      return {.seconds = costs::row_pair};
    }
    const auto estimate = [=, &rows](const Resources& share, bool always_sample) {
      return estimate_row(
          rows, i, {approximate->seed, approximate->effort, always_sample}, [&](const EstimateOptions& own) {
            const auto [value, error, exact] = sample_posterior(*tied, order, 0, own, share).total;
            return Estimate{value.log_probability, error.log_probability};
          });
    };
    // A few items of a large catalogue can be quicker to estimate than to plan for.
    if (approximate && approximate->effort < planning_seconds(order) &&
        as_catalogue(model.is_mixture() ? model.clusters()[0].model : model, order) == Catalogue::smooth) {
      values_[i] = estimate({resources.memory_bytes}, true);
      has_estimates_ = true;
      return {.seconds = approximate->effort};
    }
    const Prepared<double> query = prepare_probability(*tied, order, each);
    if (is_quick(query.cost(), each)) {
      values_[i] = {query.run(each), 0};
    } else if (approximate && !query.cost().fits(each.limit())) {
      open_[i] = [=](const Resources& share) { return estimate(share, false); };
      has_estimates_ = true;
      return each.limit();  // An estimate is parallel in itself, so it runs alone.
    } else if (query.plan_bytes() * rows.size() < share_for_plans * each.memory_bytes) {
      open_[i] = [=](const Resources& share) { return Estimate{query.run(share), 0}; };
    } else {
      open_[i] = [=](const Resources& share) { return Estimate{log_probability(*tied, order, share), 0}; };
    }
    return query.cost();
  };
  const auto price = [&](std::size_t i) {
    const PartialOrder& order = rows.rows[i]->order;
    return places.empty() ? plan(i, order) : plan(i, order.relabelled(places, model.size()));
  };
  // An estimate takes the effort that was asked for, so the limit on seconds does not apply to it.
  costs_ =
      price_rows(rows, price, "the exact likelihood",
                 {resources.memory_bytes, approximate ? HUGE_VAL : resources.seconds, resources.progress},
                 approximate || !places.empty() ? nullptr : &model);
  for (std::size_t i = 0; i < rows.size(); ++i)
    if (!is_mallows || !is_one_pair(rows.rows[i]->order)) planning_ += planning_seconds(rows.rows[i]->order);
}

std::size_t estimated_rows(const DistinctRows& rows, std::span<const Estimate> scores) {
  return std::ranges::count_if(rows.kind_of_row, [&](std::size_t i) { return scores[i].standard_error > 0; });
}

std::vector<Estimate> RowPlan::solve(const Resources& resources) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < open_.size(); ++i)
    if (open_[i]) open.push_back(i);
  const std::vector<Cost> costs = looked_up(costs_, open);
  const Budget budget(resources, total_cost(costs).seconds);
  run_within_memory(costs, resources.memory_bytes, [&](std::size_t j, int) {
    values_[open[j]] = std::exchange(open_[open[j]], {})(budget.share(costs[j].seconds));
  });
  return std::move(values_);
}

}  // namespace mallownet

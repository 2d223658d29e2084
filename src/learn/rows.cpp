#include "learn/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>
#include <utility>

#include "mallownet/error.hpp"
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

}  // namespace

std::size_t OrderHash::operator()(const PartialOrder& order) const {
  std::size_t hash = 0;
  for (const Chain& chain : order.chains())
    for (const Group& group : chain) {
      for (const Item item : group) hash = (hash + item + 1) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 29;
    }
  return hash;
}

DistinctRows::DistinctRows(const Dataset& data) {
  std::unordered_map<std::reference_wrapper<const PartialOrder>, std::size_t, OrderHash,
                     std::equal_to<PartialOrder>>
      kinds(data.rows.size());
  for (const Row& row : data.rows) {
    const auto [kind, is_new] = kinds.try_emplace(row.order, size());
    if (is_new) {
      rows.push_back(&row);
      voters.push_back(0);
    }
    voters[kind->second] += row.count;
    kind_of_row.push_back(kind->second);
  }
}

RowQuery plan_row(const Model& model, const PartialOrder& order, std::size_t rows,
                  const Resources& resources) {
  constexpr double share_for_plans = 0.05;
  constexpr double most_at_once = 1000;  // Rows that are solved while others are planned.
  if (order.is_one_chain())
    return {{.seconds = model.size() * costs::graded_item}, log_probability(model, order)};
  Prepared<double> query = prepare_probability(model, order, resources);
  RowQuery row{query.cost()};
  if (row.cost.fits(
          {std::min(resources.seconds, costs::worth_threads), resources.memory_bytes / most_at_once})) {
    row.log_probability = query.run(resources);
  } else if (query.plan_bytes() * rows < share_for_plans * resources.memory_bytes) {
    row.solve = std::bind_front(&Prepared<double>::run, std::move(query));
  } else {
    row.solve = std::bind_front(log_probability, std::cref(model), order);
  }
  return row;
}

Cost total_cost(std::span<const RowQuery> rows) {
  Cost total;
  for (const RowQuery& row : rows) total = total.then(row.cost);
  return total;
}

double solve_rows(std::span<RowQuery> rows, std::span<const double> voters, const Resources& resources) {
  std::vector<RowQuery*> open;
  std::vector<Cost> costs;
  for (RowQuery& row : rows)
    if (row.solve) open.push_back(&row), costs.push_back(row.cost);
  const Budget budget(resources, total_cost(rows).seconds);
  run_within_memory(costs, resources.memory_bytes, [&](std::size_t i, int) {
    open[i]->log_probability = std::exchange(open[i]->solve, {})(budget.share(costs[i].seconds));
  });
  double sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) sum += voters[i] * rows[i].log_probability;
  return sum;
}

std::vector<RowQuery> plan_rows(const Dataset& data, const DistinctRows& distinct,
                                const std::function<RowQuery(const PartialOrder&)>& plan,
                                const Resources& resources) {
  constexpr int most_named = 10;
  constexpr std::size_t most_in_batch = 2048;
  std::vector<RowQuery> rows(distinct.size());
  const Budget budget(resources, static_cast<double>(rows.size()));

  std::string named;
  int count = 0;
  // A hopeless row is slow to price, so batches start small and stop once enough rows can be named.
  std::size_t priced = 0;
  while (priced < rows.size() && count < most_named) {
    const std::size_t batch = std::min({rows.size() - priced, priced + most_named, most_in_batch});
    parallel_for(batch, [&](std::size_t i) { rows[priced + i] = plan(distinct.rows[priced + i]->order); });
    for (const std::size_t end = priced + batch; priced < end; ++priced)
      if (!rows[priced].cost.fits(resources.limit()) && count++ < most_named)
        named += describe(data, *distinct.rows[priced], rows[priced].cost);
    budget.advance(static_cast<double>(batch));
  }
  if (count > most_named || priced < rows.size()) named += "\n  Later rows are not listed.";
  try {
    resources.require(total_cost(rows), data.source + ": the exact likelihood");
  } catch (const LimitError& error) {
    if (count == 0) throw;
    throw LimitError(fmt::format("these rows are beyond exact reach, where the limits are {} and {}:{}",
                                 show_seconds(resources.seconds), show_bytes(resources.memory_bytes), named),
                     error.remedy, error.needed, error.allowed);
  }
  return rows;
}

}  // namespace mallownet

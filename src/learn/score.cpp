#include "mallownet/score.hpp"

#include <algorithm>
#include <cmath>

#include "learn/rows.hpp"
#include "numeric/random.hpp"
#include "work/parallel.hpp"

namespace mallownet {

Score score(const Model& model, const Dataset& data, const ScoreOptions& options,
            const Resources& resources) {
  Score result{.observations = data.voters()};
  if (!std::ranges::is_sorted(data.matches_in(model.names())))
    return score(model, data.over(model.names()), options, resources);
  const Model tied = model.tied();
  const DistinctRows distinct(data);
  const Resources each{.memory_bytes = resources.memory_bytes,
                       .seconds = options.approximate ? options.approximate->effort : resources.seconds};
  const auto plan = [&](const PartialOrder& order) { return plan_row(tied, order, distinct.size(), each); };

  std::vector<RowQuery> rows = options.approximate ? std::vector<RowQuery>(distinct.size())
                                                   : plan_rows(data, distinct, plan, resources);
  std::vector<std::optional<double>> errors(distinct.size());
  parallel_for(options.approximate ? distinct.size() : 0, [&](std::size_t i) {
    rows[i] = plan(distinct.rows[i]->order);
    if (rows[i].cost.fits(each.limit())) return;
    rows[i].cost = each.limit();  // An estimate is parallel in itself, so it runs alone.
    rows[i].solve = [&, i](const Resources& share) {
      const EstimateOptions own{Random(options.approximate->seed, i).bits(), options.approximate->effort};
      const Estimate estimate = estimate_log_probability(model, distinct.rows[i]->order, own, share);
      errors[i] = estimate.standard_error;
      return estimate.log_probability;
    };
  });
  result.log_likelihood = solve_rows(rows, distinct.voters, resources);

  for (std::size_t i = 0; i < distinct.size(); ++i)
    result.standard_error = std::hypot(result.standard_error, distinct.voters[i] * errors[i].value_or(0));
  for (const std::size_t i : distinct.kind_of_row) {
    result.estimated_rows += errors[i].has_value();
    result.rows.push_back({rows[i].log_probability, errors[i].value_or(0)});
  }
  return result;
}

}  // namespace mallownet

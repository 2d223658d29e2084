#include "mallownet/score.hpp"

#include <cmath>
#include <stdexcept>

#include "learn/rows.hpp"
#include "numeric/random.hpp"
#include "work/parallel.hpp"

namespace mallownet {

Score score(const Model& model, const Dataset& data, const ScoreOptions& options,
            const Resources& resources) {
  for (const Row& row : data.rows)
    if (row.order.size() != model.size()) throw std::invalid_argument("the data's items are not the model's");
  const DistinctRows distinct(data);
  const Resources quiet{resources.memory_bytes, resources.seconds};

  std::vector<Priced> rows(distinct.size());
  std::vector<char> is_estimated(distinct.size());
  if (options.approximate) {
    const Resources effort{resources.memory_bytes, options.approximate->effort};
    parallel_for(distinct.size(), [&](std::size_t i) {
      rows[i] = price_probability(model, distinct.rows[i]->order, effort);
      is_estimated[i] = !is_within(rows[i].cost, effort);
      // An estimate is parallel in itself, so it runs alone.
      if (is_estimated[i]) rows[i].cost = {effort.seconds, effort.memory_bytes};
    });
  } else {
    const auto price = [&](const PartialOrder& order) { return price_probability(model, order, quiet); };
    rows = require_within_reach(data, distinct, price, resources);
  }

  std::vector<double> errors(distinct.size());
  const Resources& each = distinct.size() == 1 ? resources : quiet;  // A lone row reports its own progress.
  solve_rest(rows, resources, [&](std::size_t i) {
    if (!is_estimated[i]) return log_probability(model, distinct.rows[i]->order, each);
    const EstimateOptions own{Random(options.approximate->seed, i).bits(), options.approximate->effort};
    const Estimate estimate = estimate_log_probability(model, distinct.rows[i]->order, own, each);
    errors[i] = estimate.standard_error;
    return estimate.log_probability;
  });
  if (resources.progress) resources.progress(1);

  Score result;
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    result.log_likelihood += distinct.voters[i] * *rows[i].log_probability;
    result.standard_error = std::hypot(result.standard_error, distinct.voters[i] * errors[i]);
  }
  for (std::size_t r = 0; r < data.rows.size(); ++r) {
    const std::size_t i = distinct.kind_of_row[r];
    result.observations += data.rows[r].count;
    result.estimated_rows += is_estimated[i];
    result.rows.push_back({*rows[i].log_probability, errors[i]});
  }
  return result;
}

}  // namespace mallownet

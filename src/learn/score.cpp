#include "mallownet/score.hpp"

#include <algorithm>

#include "learn/rows.hpp"

namespace mallownet {

Score score(const Model& model, const Dataset& data, const ScoreOptions& options,
            const Resources& resources) {
  Score result{.observations = data.voters()};
  if (!std::ranges::is_sorted(data.matches_in(model.names())))
    return score(model, data.over(model.names()), options, resources);
  const DistinctRows distinct(data);
  const RowScores scores = RowPlan(model, {}, distinct, options.approximate, resources).solve(resources);
  result.log_likelihood = scores.log_likelihood;
  result.standard_error = scores.standard_error;
  for (const std::size_t i : distinct.kind_of_row) {
    result.estimated_rows += scores.rows[i].standard_error > 0;
    result.rows.push_back(scores.rows[i]);
  }
  return result;
}

}  // namespace mallownet

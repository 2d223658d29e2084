#include "mallownet/score.hpp"

#include <algorithm>
#include <cmath>

#include "learn/rows.hpp"
#include "numeric/spans.hpp"

namespace mallownet {

Score score(const Model& model, const Dataset& given, const ScoreOptions& options,
            const Resources& resources) {
  Score result{.observations = given.voters()};
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const DistinctRows distinct(data);
  const RowScores scores =
      RowPlan(model, {}, distinct, shared_among(distinct.size(), options.approximate), resources)
          .solve(resources);
  result.log_likelihood = scores.log_likelihood;
  result.standard_error = scores.standard_error;
  result.estimated_rows = estimated_rows(distinct, scores);
  for (const std::size_t i : distinct.kind_of_row) result.rows.push_back(scores.rows[i]);
  return result;
}

Matrix memberships(const Model& model, const Dataset& given, const ScoreOptions& options,
                   const Resources& resources) {
  const auto kept = matched(given, model.names());
  const Dataset& data = *kept;
  const std::span<const Cluster> clusters = model.clusters();
  Matrix shares(data.rows.size(), std::max<std::size_t>(clusters.size(), 1));
  const DistinctRows distinct(data);
  const Budget budget(resources, shares.columns());
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    const RowScores scores = RowPlan(clusters[k].model, clusters[k].places, distinct,
                                     shared_among(distinct.size(), options.approximate), budget.share(0))
                                 .solve(budget.share(1));
    for (int r = 0; r < shares.rows(); ++r)
      shares[r][k] = std::log(clusters[k].weight) + scores.rows[distinct.kind_of_row[r]].log_probability;
  }
  for (int r = 0; r < shares.rows(); ++r) to_shares(shares[r]);
  return shares;
}

}  // namespace mallownet

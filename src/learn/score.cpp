#include "mallownet/score.hpp"

#include <algorithm>
#include <cmath>

#include "learn/rows.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {

Score score(const Model& model, const Dataset& given, const ScoreOptions& options,
            const Resources& resources) {
  const auto data = matched(given, model.names());
  const DistinctRows distinct(*data);
  const std::vector<Estimate> scores =
      RowPlan(model, {}, distinct, shared_among(distinct.size(), options.approximate), resources)
          .solve(resources);
  Score result{.observations = given.voters(),
               .estimated_rows = estimated_rows(distinct, scores),
               .rows = looked_up(scores, distinct.kind_of_row)};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    result.log_likelihood += distinct.voters[i] * scores[i].log_probability;
    if (const double error = scores[i].standard_error; error > 0)
      result.standard_error = std::hypot(result.standard_error, distinct.voters[i] * error);
  }
  return result;
}

Matrix memberships(const Model& model, const Dataset& data, const ScoreOptions& options,
                   const Resources& resources) {
  const std::span<const Cluster> clusters = model.clusters();
  Matrix shares(data.rows.size(), std::max<std::size_t>(clusters.size(), 1));
  const Budget budget(resources, shares.columns());
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    const Score own = score(clusters[k].model, data, options, budget.share(1));
    for (int r = 0; r < shares.rows(); ++r)
      shares[r][k] = std::log(clusters[k].weight) + own.rows[r].log_probability;
  }
  for (int r = 0; r < shares.rows(); ++r) to_shares(shares[r]);
  return shares;
}

}  // namespace mallownet

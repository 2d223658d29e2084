#pragma once

#include "mallownet/estimate.hpp"

// The estimates for a mixture, each from independent ones for its clusters, which share the effort.
namespace mallownet::mixed {

/// `query` lists its items.
Answer<Marginals> estimate_marginals(const Model& model, const PartialOrder& evidence,
                                     const MarginalQuery& query, const EstimateOptions& options,
                                     const Resources& resources);
Answer<std::vector<Ranking>> estimate_sample(const Model& model, const PartialOrder& evidence,
                                             std::size_t count, const EstimateOptions& options,
                                             const Resources& resources);

}  // namespace mallownet::mixed

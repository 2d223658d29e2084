#pragma once

#include "work/job.hpp"

namespace mallownet {

/// Marginals under any tree: a sweep for each item's rank, and P(evidence, b > a) for each pair.
/// The job refers to the model and the evidence. `query` lists its items.
Job<Marginals> marginals_by_repeated_sweeps(const Model& model, const PartialOrder& evidence,
                                            const MarginalQuery& query, const Cost& limit);

}  // namespace mallownet

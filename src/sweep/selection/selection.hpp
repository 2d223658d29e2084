#pragma once

#include "mallownet/inference.hpp"
#include "ranking/relations.hpp"
#include "sweep/range.hpp"
#include "work/job.hpp"

// Answers by the selection sweep. The relations have no grades.
namespace mallownet {

Job<double> selection_probability(const SweepInput& input);

Job<Gradient> selection_gradient(const SweepInput& input);

Job<std::vector<Ranking>> selection_draws(const SweepInput& input, const DrawRequest& request);

/// `query` lists its items.
Job<Marginals> selection_marginals(const SweepInput& input, const MarginalQuery& query);

}  // namespace mallownet

#pragma once

#include "mallownet/inference.hpp"
#include "ranking/relations.hpp"
#include "work/job.hpp"

// Answers by the selection sweep. The relations have no grades.
namespace mallownet {

Job<double> selection_probability(const Model& model, const Relations& relations, const Cost& limit);

Job<Gradient> selection_gradient(const Model& model, const Relations& relations, const Cost& limit);

Job<std::vector<Ranking>> selection_draws(const Model& model, const Relations& relations,
                                          const DrawRequest& request, const Cost& limit);

/// `query` lists its items.
Job<Marginals> selection_marginals(const Model& model, const Relations& relations, const MarginalQuery& query,
                                   const Cost& limit);

}  // namespace mallownet

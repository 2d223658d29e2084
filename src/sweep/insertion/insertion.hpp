#pragma once

#include "plan/plan.hpp"
#include "work/job.hpp"

// Answers by the insertion sweep. A job refers to the model, which must outlive it. The relations have no
// grades.
namespace mallownet {

Job<double> insertion_probability(const Model& model, const Relations& relations, const Cost& limit);

Job<std::vector<Ranking>> insertion_draws(const Model& model, const Relations& relations,
                                          const DrawRequest& request, const Cost& limit);

/// The distribution of one item's rank. `item` must be linked.
Job<std::vector<double>> insertion_rank(const Model& model, const Relations& relations, Item item,
                                        const Cost& limit);

/// For models in which every region is a sequence of items and at most one subtree, such as both Mallows
/// families; for others, no job. `query` lists its items.
Job<Marginals> insertion_marginals(const Model& model, const Relations& relations, const MarginalQuery& query,
                                   const Cost& limit);

}  // namespace mallownet

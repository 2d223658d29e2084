#include "learn/direct/search.hpp"
#include "learn/methods.hpp"
#include "work/costs.hpp"

namespace mallownet {

Estimated fit_directly(const Objective& objective, const FitOptions& options, const Budget& budget) {
  const Candidate start{
      options.reference.empty() ? borda_order(objective.beats()) : options.reference,
      options.shape.value_or(as_family(Model::mallows(objective.items(), 0), options.family))};

  const SearchOptions search{options.family, !options.reference.empty(), options.shape.has_value(),
                             Cost{options.time_limit * costs::search_share, budget.limit().memory_bytes},
                             options.seed};
  const auto [found, outcome] = search_structure(objective, start, search, budget);

  // Each theta has a factor of the likelihood to itself, so the information matrix is diagonal.
  Estimated result{fit_parameters(objective, found.order, found.model), outcome};
  for (const NodeFit& node : fit_thetas(objective, found.order, found.model))
    result.variances.push_back(node.is_identified ? 1 / node.information : 0);
  return result;
}

}  // namespace mallownet

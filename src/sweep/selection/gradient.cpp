#include "numeric/q_numbers.hpp"
#include "ranking/groups.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {

// A node's expected inversions are a sum over the pairs that it separates.
Job<Gradient> selection_gradient(const Model& model, const Relations& relations, const Cost& limit) {
  const Job<Marginals> pairs = selection_marginals(model, relations, {all_items(model.size()), false}, limit);
  if (!pairs.cost.fits(limit)) return {pairs.cost};
  const Job<double> total = selection_probability(model, relations, limit);
  const auto run = [pairs, total](const Model& now, const Budget& budget) {
    Gradient result{total.run(now, budget), std::vector<double>(now.thetas().size())};
    const Matrix beats = pairs.run(now, budget).pairwise;
    for (int k = 0; k + 1 < now.size(); ++k) {
      const Model::Node& node = now.node(k);
      if (node.parameter == Model::fixed_at_zero) continue;
      double inversions = 0;
      for (Item late = k + 1; late <= node.last; ++late)
        for (Item early = node.first; early <= k; ++early) inversions += beats[late][early];
      result.slopes[node.parameter] +=
          mean_inversions(k + 1 - node.first, node.last - k, node.theta) - inversions;
    }
    return result;
  };
  return {total.cost.then(pairs.cost), run, total.plan_bytes + pairs.plan_bytes};
}

}  // namespace mallownet

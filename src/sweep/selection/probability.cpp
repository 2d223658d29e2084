#include <optional>

#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {
namespace {

// The reference has weight 1.
double log_total_weight(const Model& model) {
  return -ranking_log_probability(model, all_items(model.size()));
}

}  // namespace

double log_normaliser(const Model& model, const Tiling& tiling) {
  double total = log_total_weight(model);
  for (const Interval& twins : tiling.twins)
    total -= log_total_weight(model.restricted_to(items_between(twins.first, twins.last)));
  return total;
}

Job<double> selection_probability(const Model& model, const Relations& relations, const Cost& limit) {
  const auto tiling = plan_tiling(model, relations, limit);
  if (!tiling) return {};
  return selection_job<double>(
      model, relations, tiling, tiling->pass, limit, [](auto& sweep, const Model&, const Budget&) {
        const auto total = sweep.total();
        return sweep.is_safe(total) ? std::optional(sweep.log_probability(total)) : std::nullopt;
      });
}

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "mallownet/inference.hpp"
#include "plan/sure_comparisons.hpp"
#include "work/costs.hpp"

namespace mallownet {

/// The query prepare(model, evidence, resources), without the comparisons that cannot fail if that is
/// quicker. Each run checks that they still cannot, and otherwise plans for all the evidence, which may be
/// refused.
template <class Answer>
Prepared<Answer> prepare_thinned(
    const Model& model, const PartialOrder& evidence, const Resources& resources,
    const std::function<Prepared<Answer>(const Model&, const PartialOrder&, const Resources&)>& prepare) {
  const std::optional<Thinned> thinned = without_sure_comparisons(model, evidence);
  if (!thinned) return prepare(model, evidence, resources);
  const Prepared<double> total = prepare_probability(model, thinned->kept, resources);
  const Prepared<Answer> query = prepare(model, thinned->kept, resources);
  const Cost cost = total.cost().then(query.cost());

  Resources quicker = resources;
  if (cost.fits(resources.limit()))
    quicker.seconds = std::min(std::max(cost.seconds, costs::worth_planning), resources.seconds);
  if (const auto whole = unless_refused([&] { return prepare(model, evidence, quicker); });
      whole && whole->cost().fits(quicker.limit()))
    return *whole;

  const auto run = [=](std::span<const double> thetas, double noise, const Budget& budget) {
    const double log_kept = total.run_with_noise(thetas, noise, budget.share(total.cost().seconds));
    const Resources share = budget.share(query.cost().seconds);
    if (!thinned->keeps(thetas[model.node(0).parameter], log_kept))
      return prepare(model, evidence, share).run_with_noise(thetas, noise, share);
    if constexpr (std::is_same_v<Answer, double>)
      return log_kept + thinned->reports * std::log1p(-noise);
    else
      return query.run_with_noise(thetas, noise, share);
  };
  return {model, cost, total.plan_bytes() + query.plan_bytes(), run, resources};
}

}  // namespace mallownet

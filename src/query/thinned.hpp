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

  const auto run = [=](const QueryRun& given) {
    const double log_kept = total.run_within(given);
    if (!thinned->keeps(given.thetas[model.node(0).parameter], log_kept))
      return prepare(model, evidence, given.budget.share(0)).run_within(given);
    if constexpr (std::is_same_v<Answer, double>)
      return log_kept + thinned->reports * std::log1p(-given.noise);
    else
      return query.run_within(given);
  };
  return {model, cost, total.plan_bytes() + query.plan_bytes(), run, resources};
}

}  // namespace mallownet

#include <optional>

#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

// The reference has weight 1.
double log_total_weight(const Model& model) {
  return -ranking_log_probability(model, all_items(model.size()));
}

}  // namespace

double log_normaliser(const Model& model, const Lattice& lattice) {
  double total = log_total_weight(model);
  for (const Interval& twins : lattice.chained_twins())
    total -= log_total_weight(model.restricted_to(items_between(twins.first, twins.last)));
  return total;
}

std::shared_ptr<const PricedLattice> price_lattice(const Model& model, const Relations& relations,
                                                   const Cost& limit) {
  if (model.size() > Lattice::max_items) return nullptr;
  Lattice lattice(model, relations, Lattice::Twins::chained);

  double nodes_passed = model.size();
  if (!model.is_tied())
    for (int k = 0; k + 1 < model.size(); ++k) nodes_passed += (model.node(k).last - k) / 2.0;
  constexpr double far_past = 1e9;  // So that a refusal tells a near miss from a hopeless case.
  const double ideals = lattice.estimate_ideals(far_past * limit.seconds / costs::lattice_edge);
  const double edges = 2 + std::min<double>(std::log2(ideals) / 2, 1.0 * model.size() / lattice.height());
  const double seconds_per_ideal =
      edges * costs::lattice_edge * (lattice.words() + 1) / 2 * (0.5 + nodes_passed / model.size());
  const Cost pass{ideals * seconds_per_ideal,
                  ideals * sizeof(double) * std::min(1.0, 2.0 / lattice.height())};
  const double kept_bytes = ideals * (3 * lattice.words() * sizeof(Word) + sizeof(double));
  return std::make_shared<PricedLattice>(
      PricedLattice{std::move(lattice), seconds_per_ideal, pass, kept_bytes});
}

Job<double> selection_probability(const Model& model, const Relations& relations, const Cost& limit) {
  const auto priced = price_lattice(model, relations, limit);
  if (!priced) return {};
  const auto run = [priced](const Model& now, const Budget& budget) {
    const auto pass = [](const auto& sweep) {
      const auto total = sweep.forward([](const Ideal&, auto) {});
      return sweep.is_safe(total) ? std::optional(sweep.log_probability(total)) : std::nullopt;
    };
    return in_doubles_or_wide([&]<class S>(S) { return with_sweep<S>(now, *priced, budget, pass); });
  };
  return {priced->pass, run, priced->plan_bytes()};
}

}  // namespace mallownet

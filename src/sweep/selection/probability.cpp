#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {
namespace {

// The reference has weight 1.
double log_total_weight(const Model& model) {
  return -ranking_log_probability(model, items_between(0, model.size() - 1));
}

}  // namespace

std::shared_ptr<const PricedLattice> price_lattice(const Model& model, const Relations& relations,
                                                   const Cost& limit) {
  if (model.size() > Lattice::max_items) return nullptr;
  Lattice lattice(model, relations, Lattice::Twins::chained);
  double log_normaliser = log_total_weight(model);
  for (const Interval& twins : lattice.chained_twins())
    log_normaliser -= log_total_weight(model.restricted_to(items_between(twins.first, twins.last)));

  constexpr double seconds_per_edge = 3e-9;  // For each word, and each node that an item's weight passes.
  double nodes_passed = model.size();
  if (!model.has_one_theta())
    for (int k = 0; k + 1 < model.size(); ++k) nodes_passed += (model.node(k).last - k) / 2.0;
  constexpr double far_past = 1e9;  // So that a refusal tells a near miss from a hopeless case.
  const double ideals = lattice.estimate_ideals(far_past * limit.seconds / seconds_per_edge);
  const double edges = 2 + std::min<double>(std::log2(ideals) / 2, 1.0 * model.size() / lattice.height());
  const double seconds_per_ideal =
      edges * seconds_per_edge * (lattice.words() + 1) / 2 * (0.5 + nodes_passed / model.size());
  const Cost pass{ideals * seconds_per_ideal,
                  ideals * sizeof(double) * std::min(1.0, 2.0 / lattice.height())};
  const double kept_bytes = ideals * (3 * lattice.words() * sizeof(Word) + sizeof(double));
  return std::make_shared<PricedLattice>(
      PricedLattice{std::move(lattice), seconds_per_ideal, log_normaliser, pass, kept_bytes});
}

Job<double> selection_probability(const Model& model, const Relations& relations, const Cost& limit) {
  const auto priced = price_lattice(model, relations, limit);
  if (!priced) return {};
  return {priced->pass, [&model, priced](Meter& meter) {
            const double log_total = with_set_ops(priced->lattice, [&]<class Sets>(Sets sets) {
              const auto keep_nothing = [](const Ideal&, auto) {};
              const LatticeSweep<double, Sets> plain(model, *priced, sets, meter);
              if (const double total = plain.forward(keep_nothing); plain.is_safe(total)) return log(total);
              return log(LatticeSweep<Wide, Sets>(model, *priced, sets, meter).forward(keep_nothing));
            });
            return log_total - priced->log_normaliser;
          }};
}

}  // namespace mallownet

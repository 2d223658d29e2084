#include <algorithm>
#include <memory>

#include "mallownet/inference.hpp"
#include "plan/narrow_order.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "ranking/graded.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"
#include "sweep/uniform.hpp"

namespace mallownet {
namespace {

Job<double> probability_job(const Piece& piece, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep())
    return {{.seconds = model.size() * costs::graded_item},
            [&piece](const Model& now, const Budget&) { return graded_log_probability(now, piece.grades); }};
  const Relations relations(piece.evidence);
  const auto by_selection = [&](const Cost& left) { return selection_probability(model, relations, left); };
  const auto by_insertion = [&](const Cost& left) { return insertion_probability(model, relations, left); };
  const auto is_fixed = [](const Model::Node& node) { return node.parameter == Model::fixed_at_zero; };
  if (constexpr int most_items = 1000;
      model.size() > most_items || !std::ranges::all_of(model.nodes(), is_fixed))
    return quickest<double>(limit, {by_selection, by_insertion}, relations);

  // All rankings are equally likely, which opens two more ways.
  const auto by_peeling = [&](const Cost&) { return uniform_probability(relations); };
  const auto in_narrow_order = [&](const Cost& left) {
    return insertion_probability(
        model, Relations(piece.evidence.relabelled(narrow_order(relations), model.size())), left);
  };
  if (relations.reports.empty() && relations.linked.size() <= most_peeled_items)
    return quickest<double>(limit, {by_peeling, by_selection, by_insertion, in_narrow_order}, relations);
  return quickest<double>(limit, {by_selection, by_insertion, in_narrow_order}, relations);
}

}  // namespace

Prepared<double> prepare_probability(const Model& model, const PartialOrder& evidence,
                                     const Resources& resources) {
  if (model.is_mixture()) return mixed::probability(model, evidence, resources);
  const auto work = std::make_shared<Piecewise<double>>(
      Piecewise<double>{split_into_pieces(model, evidence, Nesting::allowed)});
  work->plan(resources, 0,
             [&](std::size_t p, const Cost& limit) { return probability_job(work->pieces[p], limit); });
  const auto run = [work](std::span<const double> thetas, double noise, const Budget& budget) {
    double sum = work->pieces[0].settled.log_probability(noise);
    for (std::size_t p = 0; p < work->jobs.size(); ++p) sum += work->run(p, thetas, noise, budget);
    return std::min(sum, 0.0);
  };
  return {model, work->cost, work->plan_bytes, run, resources};
}

Prepared<Memberships> prepare_memberships(const Model& model, const PartialOrder& evidence,
                                          const Resources& resources) {
  if (model.is_mixture()) return mixed::memberships(model, evidence, resources);
  const Prepared<double> total = prepare_probability(model, evidence, resources);
  const auto run = [total](std::span<const double> thetas, double noise, const Budget& budget) {
    return Memberships{total.run_with_noise(thetas, noise, budget.share(total.cost().seconds))};
  };
  return {model, total.cost(), total.plan_bytes(), run, resources};
}

Memberships memberships(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  return prepare_memberships(model.tied(), evidence, resources).run(resources);
}

double log_probability(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  if (is_whole_chain(model, evidence))
    return std::min(graded_log_probability(model, evidence.chains().front()), 0.0);
  return prepare_probability(model.tied(), evidence, resources).run(resources);
}

std::optional<double> try_log_probability(const Model& model, const PartialOrder& evidence,
                                          const Resources& resources) {
  return unless_refused([&] { return log_probability(model, evidence, resources); });
}

double log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                       const Resources& resources) {
  if (model.noise() == 0 && !(evidence.reports().empty() && given.reports().empty()))
    return log_conditional(model, evidence.made_certain(), given.made_certain(), resources);
  if (!evidence.cycle_with(given).empty()) return -HUGE_VAL;
  const Budget budget(resources, 2);
  const double joint = log_probability(model, evidence.joined(given), budget.share(1));
  return std::min(joint - log_probability(model, given, budget.share(1)), 0.0);
}

}  // namespace mallownet

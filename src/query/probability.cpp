#include <memory>

#include "mallownet/inference.hpp"
#include "query/piecewise.hpp"
#include "ranking/graded.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {
namespace {

Job<double> probability_job(const Piece& piece, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep())
    return {{.seconds = model.size() * costs::graded_item},
            [&piece](const Model& now, const Budget&) { return graded_log_probability(now, piece.grades); }};
  const Relations relations(piece.evidence);
  return quickest<double>(limit,
                          {[&](const Cost& left) { return selection_probability(model, relations, left); },
                           [&](const Cost& left) { return insertion_probability(model, relations, left); }},
                          relations);
}

}  // namespace

Prepared<double> prepare_probability(const Model& model, const PartialOrder& evidence,
                                     const Resources& resources) {
  const auto work = std::make_shared<Piecewise<double>>(
      Piecewise<double>{split_into_pieces(model, evidence, Nesting::allowed)});
  work->plan(resources, 0,
             [&](std::size_t p, const Cost& limit) { return probability_job(work->pieces[p], limit); });
  const auto run = [work](std::span<const double> thetas, double noise, const Budget& budget) {
    double sum = 0;
    for (std::size_t p = 0; p < work->jobs.size(); ++p) sum += work->run(p, thetas, noise, budget);
    return std::min(sum, 0.0);
  };
  return {model, work->cost, work->plan_bytes, run, resources};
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
  if (!evidence.cycle_with(given).empty()) return -HUGE_VAL;
  const Budget budget(resources, 2);
  const double joint = log_probability(model, evidence.joined(given), budget.share(1));
  return std::min(joint - log_probability(model, given, budget.share(1)), 0.0);
}

}  // namespace mallownet

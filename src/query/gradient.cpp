#include <algorithm>
#include <functional>
#include <memory>

#include "mallownet/inference.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "ranking/graded.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

namespace mallownet {
namespace {

Job<Gradient> gradient_job(const Piece& piece, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep()) return {{.seconds = 2 * model.size() * costs::graded_item}};
  const Relations relations(piece.evidence);
  return quickest<Gradient>(limit,
                            {[&](const Cost& left) { return selection_gradient(model, relations, left); },
                             [&](const Cost& left) { return insertion_gradient(model, relations, left); }},
                            relations);
}

}  // namespace

// The pieces keep the model's parameters, and split the same way under all their values. So gradients add up.
Prepared<Gradient> prepare_gradient(const Model& model, const PartialOrder& evidence,
                                    const Resources& resources) {
  if (model.is_mixture()) return mixed::gradient(model, evidence, resources);
  const auto work = std::make_shared<Piecewise<Gradient>>(
      Piecewise<Gradient>{split_into_pieces(model, evidence, Nesting::allowed)});
  work->plan(resources, 0,
             [&](std::size_t p, const Cost& limit) { return gradient_job(work->pieces[p], limit); });
  const auto run = [work](std::span<const double> thetas, double noise, const Budget& budget) {
    const ReportCounts& settled = work->pieces[0].settled;
    Gradient sum{settled.log_probability(noise), std::vector<double>(thetas.size()), settled.wrong};
    for (std::size_t p = 0; p < work->jobs.size(); ++p) {
      if (const Piece& piece = work->pieces[p]; !piece.needs_sweep()) {
        sum.log_probability += add_graded_gradient(piece.model.with_thetas(thetas), piece.grades, sum.slopes);
        continue;
      }
      const Gradient part = work->run(p, thetas, noise, budget);
      sum.log_probability += part.log_probability;
      sum.wrong_reports += part.wrong_reports;
      std::ranges::transform(sum.slopes, part.slopes, sum.slopes.begin(), std::plus());
    }
    sum.log_probability = std::min(sum.log_probability, 0.0);
    return sum;
  };
  return {model, work->cost, work->plan_bytes, run, resources};
}

Gradient gradient(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  if (!is_whole_chain(model, evidence)) return prepare_gradient(model, evidence, resources).run(resources);
  std::vector<double> slopes(model.thetas().size());
  const double log_total = add_graded_gradient(model, evidence.chains().front(), slopes);
  return {std::min(log_total, 0.0), std::move(slopes)};
}

}  // namespace mallownet

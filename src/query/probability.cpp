#include <algorithm>
#include <functional>
#include <memory>

#include "mallownet/inference.hpp"
#include "numeric/spans.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "query/thinned.hpp"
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
  const SweepInput input{model, relations, limit};
  const auto is_fixed = [](const Model::Node& node) { return node.parameter == Model::fixed_at_zero; };
  if (constexpr int most_items = 1000;
      model.size() > most_items || !std::ranges::all_of(model.nodes(), is_fixed))
    return quickest<double>(input, {selection_probability, insertion_probability});

  // All rankings are equally likely, which opens two more ways.
  const auto by_peeling = [&](const SweepInput&) { return uniform_probability(relations); };
  const auto in_narrow_order = [&](const SweepInput& own) {
    const PartialOrder renumbered = piece.evidence.relabelled(narrow_order(relations), model.size());
    return insertion_probability({model, Relations(renumbered), own.limit});
  };
  if (relations.reports.empty() && relations.linked.size() <= most_peeled_items)
    return quickest<double>(input,
                            {by_peeling, selection_probability, insertion_probability, in_narrow_order});
  return quickest<double>(input, {selection_probability, insertion_probability, in_narrow_order});
}

Job<Gradient> gradient_job(const Piece& piece, const Cost& limit) {
  if (!piece.needs_sweep()) return {{.seconds = 2 * piece.model.size() * costs::graded_item}};
  return quickest<Gradient>({piece.model, Relations(piece.evidence), limit},
                            {selection_gradient, insertion_gradient});
}

// The sum of the pieces' logarithms.
Prepared<double> prepare_product(const Model& model, const PartialOrder& evidence,
                                 const Resources& resources) {
  const auto work = std::make_shared<Piecewise<double>>(model, evidence);
  work->plan(resources, 0,
             [&](std::size_t p, const Cost& limit) { return probability_job(work->pieces[p], limit); });
  const auto run = [work](const QueryRun& given) {
    double sum = work->pieces[0].settled.log_probability(given.noise);
    for (std::size_t p = 0; p < work->jobs.size(); ++p) sum += work->run(p, given);
    return std::min(sum, 0.0);
  };
  return {model, work->cost, work->plan_bytes, run, resources};
}

// The same query, with convert(answer) for its answer.
template <class Answer>
Prepared<Answer> converted(const auto& query, const Model& model, const Resources& resources, auto convert) {
  const auto run = [=](const QueryRun& given) {
    return Answer{std::invoke(convert, query.run_within(given))};
  };
  return {model, query.cost(), query.plan_bytes(), run, resources};
}

}  // namespace

Prepared<double> prepare_probability(const Model& model, const PartialOrder& evidence,
                                     const Resources& resources) {
  if (!model.is_mixture()) return prepare_thinned<double>(model, evidence, resources, prepare_product);
  return converted<double>(mixed::memberships(model, evidence, resources), model, resources,
                           &Memberships::log_probability);
}

Prepared<Memberships> prepare_memberships(const Model& model, const PartialOrder& evidence,
                                          const Resources& resources) {
  if (model.is_mixture()) return mixed::memberships(model, evidence, resources);
  return converted<Memberships>(prepare_probability(model, evidence, resources), model, resources,
                                std::identity());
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

// The pieces keep the model's parameters, and split the same way under all their values. So gradients add up.
Prepared<Gradient> prepare_gradient(const Model& model, const PartialOrder& evidence,
                                    const Resources& resources) {
  if (model.is_mixture()) return mixed::gradient(model, evidence, resources);
  const auto work = std::make_shared<Piecewise<Gradient>>(model, evidence);
  work->plan(resources, 0,
             [&](std::size_t p, const Cost& limit) { return gradient_job(work->pieces[p], limit); });
  const auto run = [work](const QueryRun& given) {
    const ReportCounts& settled = work->pieces[0].settled;
    Gradient sum{settled.log_probability(given.noise), std::vector<double>(given.thetas.size()),
                 settled.wrong};
    for (std::size_t p = 0; p < work->jobs.size(); ++p) {
      if (const Piece& piece = work->pieces[p]; !piece.needs_sweep()) {
        sum.log_probability +=
            add_graded_gradient(piece.model.with_thetas(given.thetas), piece.grades, sum.slopes);
        continue;
      }
      const Gradient part = work->run(p, given);
      sum.log_probability += part.log_probability;
      sum.wrong_reports += part.wrong_reports;
      add_scaled(sum.slopes, 1, part.slopes);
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

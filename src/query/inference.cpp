#include "mallownet/inference.hpp"

#include <algorithm>

#include "plan/pieces.hpp"
#include "query/priced.hpp"
#include "ranking/assembly.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"
#include "work/choice.hpp"

namespace mallownet {
namespace {

constexpr double seconds_per_graded_item = 30e-9;

Job<double> probability_job(const Piece& piece, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep())
    return {{model.size() * seconds_per_graded_item, 0}, [&](Meter&) {
              return piece.grades.size() > 1 ? graded_log_probability(model, piece.grades) : 0;
            }};
  const Relations relations(piece.evidence);
  return quickest<double>(limit,
                          {[&](const Cost& left) { return selection_probability(model, relations, left); },
                           [&](const Cost& left) { return insertion_probability(model, relations, left); }},
                          relations);
}

double run_all(const Worklist<double>& work, const Resources& resources) {
  Meter meter(work.cost, resources);
  double sum = 0;
  for (const Job<double>& job : work.jobs) sum += job.run(meter);
  return std::min(sum, 0.0);
}

Job<std::vector<Ranking>> draws_job(const Piece& piece, const DrawRequest& request, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep())
    return {{1.0 * request.count * model.size() * seconds_per_graded_item, 0}, [&piece, request](Meter&) {
              return request.likeliest
                         ? std::vector<Ranking>{graded_mode(piece.grades)}
                         : graded_sample(piece.model, piece.grades, request.count, request.seed);
            }};
  const Relations relations(piece.evidence);
  return quickest<std::vector<Ranking>>(
      limit,
      {[&](const Cost& left) { return selection_draws(model, relations, request, left); },
       [&](const Cost& left) { return insertion_draws(model, relations, request, left); }},
      relations);
}

Worklist<double> probability_jobs(const std::vector<Piece>& pieces, const Resources& resources) {
  return plan_jobs<double>(pieces.size(), resources, 0, [&](std::size_t p, const Cost& limit) {
    return probability_job(pieces[p], limit);
  });
}

std::vector<Ranking> draw(const Model& model, const PartialOrder& evidence, const DrawRequest& request,
                          const Resources& resources) {
  const std::vector<Piece> pieces = split_into_pieces(model, evidence, Nesting::allowed);
  const double copies = pieces.size() == 1 && !pieces[0].needs_sweep()
                            ? 1
                            : 5;  // With a piece's, the ranks of both, and slots.
  const double bytes = copies * request.count * (model.size() * sizeof(Item) + 2 * sizeof(Ranking));
  const auto work = plan_jobs<
      std::vector<Ranking>>(pieces.size(), resources, bytes, [&](std::size_t p, const Cost& limit) {
    return draws_job(pieces[p], {request.count, Random(request.seed, p).bits(), request.likeliest}, limit);
  });
  Meter meter(work.cost, resources);
  Assembly assembly;
  for (std::size_t p = 0; p < pieces.size(); ++p) assembly.reorder(pieces[p].items, work.jobs[p].run(meter));
  return std::move(assembly).finish();
}

}  // namespace

Cost probability_cost(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  return probability_jobs(split_into_pieces(model, evidence, Nesting::allowed), resources).cost;
}

double log_probability(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  const std::vector<Piece> pieces = split_into_pieces(model, evidence, Nesting::allowed);
  return run_all(probability_jobs(pieces, resources), resources);
}

Priced price_probability(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  if (evidence.is_one_chain())  // As most rows of a data set are. Splitting would cost more than solving.
    return {{model.size() * seconds_per_graded_item, 0},
            std::min(0.0, graded_log_probability(model, evidence.chains().front()))};
  const std::vector<Piece> pieces = split_into_pieces(model, evidence, Nesting::allowed);
  const Worklist<double> work = probability_jobs(pieces, resources);
  if (!fits(work.cost, {std::min(resources.seconds, 1e-3), resources.memory_bytes / 1000}))
    return {work.cost, {}};
  return {work.cost, run_all(work, resources)};
}

std::vector<Ranking> sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                            std::uint64_t seed, const Resources& resources) {
  return count == 0 ? std::vector<Ranking>() : draw(model, evidence, {count, seed}, resources);
}

Mode mode(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  Ranking ranking = std::move(draw(model, evidence, {.likeliest = true}, resources)[0]);
  const double given = ranking_log_probability(model, ranking) - log_probability(model, evidence, resources);
  return {std::move(ranking), std::min(given, 0.0)};
}

}  // namespace mallownet

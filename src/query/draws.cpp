#include <memory>
#include <utility>

#include "mallownet/inference.hpp"
#include "numeric/random.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "query/thinned.hpp"
#include "ranking/assembly.hpp"
#include "ranking/graded.hpp"
#include "support/contract.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

using Rankings = std::vector<Ranking>;

std::uint64_t seed_of_piece(std::uint64_t seed, std::size_t piece) { return Random(seed, piece).bits(); }

Job<Rankings> draws_job(const Piece& piece, const DrawRequest& request, const Cost& limit) {
  const Model& model = piece.model;
  if (!piece.needs_sweep())
    return {{.seconds = costs::graded_item * request.count * model.size()},
            [&piece, request](const Model& now, const Budget& budget) {
              const auto advance = [&](std::size_t draws) {
                budget.advance(costs::graded_item * draws * now.size());
              };
              return request.likeliest
                         ? Rankings{flattened(piece.grades)}
                         : graded_sample(now, piece.grades, request.count, request.seed, advance);
            }};
  return quickest<Rankings>({model, Relations(piece.evidence), limit},
                            {[&](const SweepInput& input) { return selection_draws(input, request); },
                             [&](const SweepInput& input) { return insertion_draws(input, request); }});
}

Prepared<Rankings> prepare_draws(const Model& model, const PartialOrder& evidence, const DrawRequest& request,
                                 const Resources& resources) {
  const auto work = std::make_shared<Piecewise<Rankings>>(model, evidence);
  // Several pieces also need room for a piece's own rankings, for the ranks of both sets, and for slots.
  const double copies = work->pieces.size() == 1 && !work->pieces[0].needs_sweep() ? 1 : 5;
  const double bytes = copies * request.count * (model.size() * sizeof(Item) + 2 * sizeof(Ranking));
  work->plan(resources, bytes, [&](std::size_t p, const Cost& limit) {
    return draws_job(work->pieces[p], {request.count, seed_of_piece(request.seed, p), request.likeliest},
                     limit);
  });
  const auto run = [work](const QueryRun& given) {
    Assembly assembly;
    for (std::size_t p = 0; p < work->jobs.size(); ++p)
      assembly.reorder(work->pieces[p].items, work->run(p, given));
    return std::move(assembly).finish();
  };
  return {model, work->cost, work->plan_bytes, run, resources};
}

}  // namespace

Prepared<Rankings> prepare_sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                                  std::uint64_t seed, const Resources& resources) {
  if (model.is_mixture()) return mixed::sample(model, evidence, count, seed, resources);
  return prepare_thinned<Rankings>(model, evidence, resources,
                                   [=](const Model& own, const PartialOrder& kept, const Resources& limits) {
                                     return prepare_draws(own, kept, {count, seed}, limits);
                                   });
}

Prepared<Mode> prepare_mode(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  if (model.is_mixture()) return mixed::mode(model, evidence, resources);
  const auto best = prepare_draws(model, evidence, {.likeliest = true}, resources);
  const auto total = prepare_probability(model, evidence, resources);
  const auto run = [model, best, total, reports = evidence.reports()](const QueryRun& given) {
    Ranking ranking = std::move(best.run_within(given)[0]);
    const double log_joint = ranking_log_probability(model.with_thetas(given.thetas), ranking) +
                             counts_under(reports, places_in(ranking)).log_probability(given.noise);
    return Mode{std::move(ranking), std::min(log_joint - total.run_within(given), 0.0)};
  };
  return {model, best.cost().then(total.cost()), best.plan_bytes() + total.plan_bytes(), run, resources};
}

Rankings sample(const Model& model, const PartialOrder& evidence, std::size_t count, std::uint64_t seed,
                const Resources& resources) {
  return prepare_sample(model.tied(), evidence, count, seed, resources).run(resources);
}

// A closed form draws so quickly that copying would be a large part of its time, so it writes in place.
void sample_into(std::span<Item> cells, const Model& model, const PartialOrder& evidence, std::uint64_t seed,
                 const Resources& resources) {
  const std::size_t items = model.size();
  const std::size_t count = cells.size() / items;
  misuse_if(count * items != cells.size(), "the cells must hold whole rankings");
  const auto room_for = [&](std::size_t draw) { return &cells[draw * items]; };
  const bool is_plain = !model.is_mixture() && evidence.size() == model.size();
  if (const std::optional<Chain> grades = is_plain ? evidence.grades() : std::nullopt) {
    resources.require({.seconds = costs::graded_item * cells.size()}, "the exact answer");
    const Budget budget(resources, count);
    return draw_graded(model, *grades, count, seed_of_piece(seed, 0), room_for,
                       [&](std::size_t draws) { budget.advance(draws); });
  }
  Rankings rankings = sample(model, evidence, count, seed, resources);
  for_each_share(count, 0, [&](std::size_t begin, std::size_t end, Random&) {
    for (std::size_t draw = begin; draw < end; ++draw)
      std::ranges::copy(std::exchange(rankings[draw], {}), room_for(draw));
  });
}

Mode mode(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  return prepare_mode(model.tied(), evidence, resources).run(resources);
}

}  // namespace mallownet

#include "estimate/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "mallownet/error.hpp"
#include "numeric/random.hpp"
#include "plan/pieces.hpp"
#include "ranking/assembly.hpp"
#include "ranking/clusters.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

// Less evidence is likelier. This keeps the statements on fewer and fewer items, until a sweep is quick.
double log_upper_bound(const Model& model, const PartialOrder& evidence) {
  const Group named = items_named_by(evidence);
  for (int stride = 2;; stride += (stride + 1) / 2) {
    Group kept(model.size(), -1);
    for (std::size_t n = 0; n < named.size(); n += stride) kept[named[n]] = named[n];
    const auto exact = try_log_probability(model, evidence.relabelled(kept, model.size()),
                                           {.memory_bytes = 1e8, .seconds = 0.2});
    if (exact) return *exact;
  }
}

// In a piece, in the whole ranking, and as ranks.
double bytes_per_draw(const Model& model) { return 3.0 * (model.size() * sizeof(Item) + sizeof(Ranking)); }

// Nothing if the sweeps do not fit.
std::optional<Sampled> solve_exactly(const Piece& piece, const SamplingRequest& request,
                                     const Resources& resources) {
  return unless_refused([&] {
    Sampled result;
    if (request.draws > 0) {
      auto drawn = sample(piece.model, piece.evidence, run_count * request.draws, request.seed, resources);
      for (std::size_t d = 0; d < drawn.size(); ++d)
        result.draws[d % run_count].push_back(std::move(drawn[d]));
    }
    result.estimate.log_probability = log_probability(piece.model, piece.evidence, resources);
    result.log_lower_bound = result.estimate.log_probability;
    return result;
  });
}

Sampled sample_pieces(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                      bool always_sample, const Resources& resources) {
  const std::vector<Piece> pieces = split_into_pieces(model.tied(), evidence, Nesting::allowed);
  const auto claim = [](const Piece& piece) {
    return piece.needs_sweep() ? std::pow(piece.model.size(), 2) : 0;
  };
  double claims = 1e-9;
  for (const Piece& piece : pieces) claims += claim(piece);
  const Budget budget(resources, request.seconds);

  Sampled total;
  total.log_lower_bound = total.estimate.log_probability =
      pieces.front().settled.log_probability(model.noise());
  std::array<Assembly, run_count> assemblies;
  for (std::size_t p = 0; p < pieces.size(); ++p) {
    const Piece& piece = pieces[p];
    const SamplingRequest own{request.seconds * claim(piece) / claims, request.draws,
                              Random(request.seed, p).bits(), request.insists};
    const Cost least =
        piece.needs_sweep() ? least_sampling_cost(piece.model, piece.evidence) : Cost{HUGE_VAL, 0};
    const double worth = always_sample && piece.needs_sweep() ? 0 : std::max(own.seconds, least.seconds);
    std::optional<Sampled> part = solve_exactly(piece, own, budget.share(own.seconds, {worth, HUGE_VAL}));
    if (!part) {
      resources.require(least, "an estimate");
      part = sample_in_rounds(piece.model, piece.evidence, own, budget);
    }
    if (constexpr double rather_than_refuse = 10; !part->trusted && request.insists)
      if (auto exact = solve_exactly(piece, own, budget.share(0, {rather_than_refuse * worth, HUGE_VAL})))
        part = std::move(exact);
    total.estimate = {total.estimate.log_probability + part->estimate.log_probability,
                      std::hypot(total.estimate.standard_error, part->estimate.standard_error)};
    total.trusted &= part->trusted;
    total.log_lower_bound += part->log_lower_bound;
    for (int run = 0; run < run_count && request.draws > 0; ++run) {
      total.log_weights[run] += part->log_weights[run];
      assemblies[run].reorder(piece.items, std::move(part->draws[run]));
    }
  }
  for (int run = 0; run < run_count; ++run) total.draws[run] = std::move(assemblies[run]).finish();
  return total;
}

}  // namespace

Sampled sample_posterior(const Model& model, const PartialOrder& evidence, std::size_t draws,
                         const EstimateOptions& options, const Resources& resources) {
  constexpr double least_effective_runs = 4;
  resources.require({.memory_bytes = run_count * static_cast<double>(draws) * bytes_per_draw(model)},
                    "an estimate");
  Sampled result =
      sample_pieces(model, evidence, {options.effort, draws, options.seed}, options.always_sample, resources);
  if (!result.trusted || RunWeights(result.log_weights).effective_runs() < least_effective_runs)
    throw LimitError(
        fmt::format(
            "the runs of the estimate disagree too much to trust it. ln P(evidence) is at most {:.6g}, and "
            "very likely at least {:.6g}",
            log_upper_bound(model, evidence), result.log_lower_bound),
        Setting::effort, 4 * options.effort, options.effort);
  // The mean of ln X is about ln(mean of X) less half its variance.
  auto& [value, error] = result.estimate;
  value = std::min(value + error * error / 2, 0.0);
  return result;
}

std::size_t draws_per_run(const Model& model, double wanted, const Resources& resources) {
  const double most = resources.memory_bytes / 4 / bytes_per_draw(model);
  return static_cast<std::size_t>(std::max(std::ceil(std::min(wanted, most) / run_count), 1.0));
}

double unchecked_log_probability(const Model& model, const PartialOrder& evidence, double effort,
                                 const Resources& resources) {
  std::vector<double> logs;
  for (const Cluster& cluster : model.clusters())
    logs.push_back(unchecked_log_probability(cluster.model, in_cluster(evidence, cluster),
                                             effort / model.clusters().size(), resources));
  if (model.is_mixture()) return memberships_from(model, logs).log_probability;
  return sample_pieces(model, evidence, {.seconds = effort, .draws = 0, .seed = 1, .insists = false}, false,
                       resources)
      .estimate.log_probability;
}

}  // namespace mallownet

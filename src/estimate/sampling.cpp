#include "estimate/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "estimate/catalogue_sampler.hpp"
#include "estimate/selection_sampler.hpp"
#include "estimate/trust.hpp"
#include "numeric/spans.hpp"
#include "plan/pieces.hpp"
#include "plan/sure_comparisons.hpp"
#include "ranking/assembly.hpp"
#include "ranking/clusters.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

// From the samplers to a whole problem. Run i of a model is the product of run i of each independent piece,
// and run i of a mixture is the weighted sum over its clusters. Both stay unbiased, so one error bar serves
// all.
namespace mallownet {
namespace {

// A draw is held in a piece, in the whole ranking, and as ranks.
double bytes_per_draw(const Model& model) {
  return (2.0 + std::max<std::size_t>(model.clusters().size(), 1)) *
         (model.size() * sizeof(Item) + sizeof(Ranking));
}

// The factor (1 - e)^n that the reports have whatever the ranking, as a logarithm.
double log_if_all_right(const Model& model, const PartialOrder& evidence) {
  return count_of(evidence.reports()) * std::log1p(-model.noise());
}

// Returns nothing if the sweeps do not fit.
std::optional<Runs> solve_exactly(const Model& model, const PartialOrder& evidence,
                                  const SamplingRequest& request, const Resources& resources) {
  return unless_refused([&] {
    Runs result;
    if (request.draws > 0)
      for (int d = 0;
           Ranking & draw : sample(model, evidence, run_count * request.draws, request.seed, resources))
        result.draws[d++ % run_count].push_back(std::move(draw));
    result.logs.fill(log_probability(model, evidence, resources));
    return result;
  });
}

// Halving is tried first where it is smooth. Otherwise it is for catalogues that are too large for selection.
Runs sample_piece(const Model& model, const PartialOrder& evidence, SamplingRequest request,
                  const Resources& resources) {
  constexpr double growth = 4;             // Of the work, from one attempt to the next.
  constexpr double least_patience = 0.25;  // In seconds, so that a small effort is seldom refused.
  constexpr double rather_than_refuse = 10;
  const double patience = std::max(request.seconds, least_patience);
  const Catalogue catalogue = as_catalogue(model, evidence);
  const Cost of_selection = selection_cost(evidence).least();
  const bool must_halve =
      catalogue != Catalogue::no && !of_selection.fits({growth * patience, resources.memory_bytes});
  const Budget budget(resources, request.seconds);
  const auto exact_within = [&](double seconds) {
    seconds += run_count * request.draws * model.size() * costs::sampled_item;
    return request.may_sweep ? solve_exactly(model, evidence, request, budget.share(0, {seconds, HUGE_VAL}))
                             : std::nullopt;
  };

  for (bool is_first = true;; is_first = false) {
    const bool halves = must_halve || (is_first && catalogue == Catalogue::smooth);
    const Cost least = halves ? halving_cost(model, evidence).least() : of_selection;
    const double seconds = std::max(request.seconds, least.seconds);
    if (auto exact = exact_within(seconds)) return std::move(*exact);
    resources.require(least, "an estimate");
    Runs result = (halves ? sample_by_halving : sample_by_selection)(model, evidence, request, budget);
    for (double& log : result.logs) log += log_if_all_right(model, evidence);
    result.doubt = doubt_about(result, model, evidence);
    if (result.doubt == Doubt::none || !request.retries) return result;
    if (result.doubt == Doubt::implausible_evidence || (seconds > patience && !is_first))
      return exact_within(rather_than_refuse * patience).value_or(std::move(result));
    request.seconds = growth * seconds;
    ++request.seed;
  }
}

Runs sample_cluster(const Model& model, const PartialOrder& stated, const SamplingRequest& request,
                    const Resources& resources) {
  // Splitting takes time for every item, which is more than a quick estimate of a smooth catalogue does.
  if (!request.may_sweep && (model.noise() > 0 || stated.reports().empty()) &&
      as_catalogue(model, stated) == Catalogue::smooth)
    return sample_piece(model, stated, request, resources);

  const Model tied = model.tied();
  const std::optional<Thinned> thinned = without_sure_comparisons(tied, stated);
  const std::vector<Piece> pieces =
      split_into_pieces(tied, thinned ? thinned->kept : stated, Nesting::allowed);
  const auto claim = [](const Piece& piece) { return piece.needs_sweep() ? piece.model.size() : 0; };
  const double claims = std::max(sum_of(transformed(pieces, claim)), 1.0);
  const Budget budget(resources, claims);

  Runs total;
  ReportCounts settled = pieces.front().settled;
  settled.all += thinned ? thinned->reports : 0;
  total.logs.fill(settled.log_probability(model.noise()));
  std::array<Assembly, run_count> assemblies;
  for (Random seeds(request.seed); const Piece& piece : pieces) {
    const SamplingRequest own{
        request.seconds * claim(piece) / claims,   request.draws,  seeds.bits(), request.for_user,
        request.may_sweep || !piece.needs_sweep(), request.retries};
    Runs part = sample_piece(piece.model, piece.evidence, own, budget.share(claim(piece)));
    total.doubt = std::max(total.doubt, part.doubt);
    total.resolution += part.resolution;
    for (int run = 0; run < run_count; ++run) {
      total.logs[run] += part.logs[run] - log_if_all_right(piece.model, piece.evidence);
      if (request.draws > 0) assemblies[run].reorder(piece.items, std::move(part.draws[run]));
    }
  }
  for (int run = 0; run < run_count; ++run) total.draws[run] = std::move(assemblies[run]).finish();
  if (thinned && !thinned->keeps(tied.node(0).theta, total.logs[0]))
    total.doubt = Doubt::implausible_evidence;
  return total;
}

// The clusters share the effort. A cluster that is in doubt does no harm if it is far from the voter, so that
// even a generous ceiling on its probability leaves it next to no membership.
Sampled sample_clusters(const Model& model, const PartialOrder& evidence, SamplingRequest request,
                        const Resources& resources) {
  constexpr double ceiling = 0.9;      // Times ln P. Missed peaks have been worth up to a twentieth of ln P.
  constexpr double negligible = 1e-3;  // Such a membership only adds to the error.
  const std::size_t count = std::max<std::size_t>(model.clusters().size(), 1);
  const Budget budget(resources, count);
  request.seconds /= count;
  Sampled sampled{};
  std::vector<Runs>& parts = sampled.clusters;
  if (!model.is_mixture()) parts.push_back(sample_cluster(model, evidence, request, resources));
  for (const Cluster& cluster : model.clusters()) {
    request.seed = Random::mix(request.seed + 1);
    parts.push_back(sample_cluster(cluster.model, in_cluster(evidence, cluster), request, budget.share(1)));
    for (double& log : parts.back().logs) log += std::log(cluster.weight);
  }

  std::vector<ByRun> memberships(count);
  for (int run = 0; run < run_count; ++run) {
    std::vector<double> shares = transformed(parts, [run](const Runs& part) { return part.logs[run]; });
    sampled.logs[run] = to_shares(shares);
    for (std::size_t k = 0; k < count; ++k) memberships[k][run] = shares[k];
  }
  const RunWeights weights(sampled.logs);
  const double log_total = weights.estimate(0).log_probability;
  if (!weights.are_even()) sampled.doubt = Doubt::uneven_runs;
  double resolution = 0;
  for (const Runs& part : parts) {
    const double hidden =
        part.doubt == Doubt::none ? 0 : std::exp(ceiling * std::ranges::max(part.logs) - log_total);
    if (hidden > negligible) sampled.doubt = std::max(sampled.doubt, part.doubt);
    resolution = std::max(resolution, part.resolution + std::min(hidden, negligible));
  }

  const auto [value, error] = weights.estimate(resolution);
  sampled.total = {{value}, {error}, error == 0};
  for (std::size_t k = 0; k < model.clusters().size(); ++k) {
    const double share = weights.mean(memberships[k], 0).value;
    sampled.total.value.clusters.push_back(share);
    sampled.total.standard_error.clusters.push_back(
        error == 0 ? 0 : weights.mean(memberships[k], resolution * std::min(share, 1 - share)).error);
  }
  return sampled;
}

// Throws the LimitError for an estimate that is in doubt. By Markov's inequality, an unbiased estimate is
// 1,000 times too high at most once in 1,000 times, so the message can still give a lower bound.
[[noreturn]] void refuse(const Sampled& sampled, const Model& model, const PartialOrder& evidence,
                         double effort, const Resources& resources) {
  const std::string bound = fmt::format("ln P(evidence) is very likely at least {:.6g}",
                                        sampled.total.value.log_probability - std::log(1000));
  if (sampled.doubt == Doubt::uneven_runs)
    throw LimitError("the runs of the estimate disagree too much to trust it. " + bound, Setting::effort,
                     4 * effort, effort);
  const std::string cause =
      "the evidence is so unlikely under the model that an estimate could miss most of its probability. " +
      bound;
  const auto exact = unless_refused([&] { return probability_cost(model, evidence, resources); });
  if (!exact || !exact->fits(resources.limit())) throw LimitError(cause);
  throw LimitError(
      fmt::format("{}. The exact probability takes about {}", cause, show_seconds(exact->seconds)),
      Setting::effort, exact->seconds, effort);
}

}  // namespace

Sampled sample_posterior(const Model& model, const PartialOrder& evidence, std::size_t draws,
                         const EstimateOptions& options, const Resources& resources, bool for_user) {
  resources.require({.memory_bytes = run_count * static_cast<double>(draws) * bytes_per_draw(model)},
                    "an estimate");
  Sampled sampled = sample_clusters(
      model, evidence, {options.effort, draws, options.seed, for_user, !options.always_sample}, resources);
  if (sampled.doubt != Doubt::none) refuse(sampled, model, evidence, options.effort, resources);
  return sampled;
}

std::size_t draws_per_run(const Model& model, double wanted, const Resources& resources) {
  const double most = resources.memory_bytes / 4 / bytes_per_draw(model);
  return static_cast<std::size_t>(std::max(std::ceil(std::min(wanted, most) / run_count), 1.0));
}

double unchecked_log_probability(const Model& model, const PartialOrder& evidence, double effort,
                                 const Resources& resources) {
  return sample_clusters(model, evidence, {.seconds = effort, .retries = false}, resources)
      .total.value.log_probability;
}

bool can_estimate(const Model& model, const PartialOrder& evidence, const Resources& resources) try {
  constexpr double trifle = 0.2;  // In seconds.
  const Resources limits{resources.memory_bytes, trifle};
  return sample_clusters(model, evidence, {.may_sweep = false, .retries = false}, limits).doubt !=
         Doubt::implausible_evidence;
} catch (const LimitError& error) {
  return error.remedy == Setting::seconds;
}

}  // namespace mallownet

#include "mallownet/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sampling.hpp"
#include "ranking/clusters.hpp"
#include "work/costs.hpp"

namespace mallownet {

Answer<Memberships> estimate_memberships(const Model& model, const PartialOrder& evidence,
                                         const EstimateOptions& options, const Resources& resources) {
  if (auto exact = within_effort(model, evidence, 0, options, resources, [&](const Resources& limits) {
        return memberships(model, evidence, limits);
      }))
    return {std::move(*exact), {0, std::vector<double>(options.may_sample ? model.clusters().size() : 0)}};
  return sample_posterior(model, evidence, 0, options, resources).total;
}

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options, const Resources& resources) {
  const auto [value, error, exact] = estimate_memberships(model, evidence, options, resources);
  return {value.log_probability, error.log_probability};
}

// It is the ratio of two independent estimates.
Estimate estimate_log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                                  const EstimateOptions& options, const Resources& resources) {
  if (model.noise() == 0 && !(evidence.reports().empty() && given.reports().empty()))
    return estimate_log_conditional(model, evidence.made_certain(), given.made_certain(), options, resources);
  if (!evidence.cycle_with(given).empty()) return {-HUGE_VAL, 0};
  const Budget budget(resources, 2);
  EstimateOptions other = options;
  other.seed = ~options.seed;
  const Estimate joint = estimate_log_probability(model, evidence.joined(given), other, budget.share(1));
  const Estimate condition = estimate_log_probability(model, given, options, budget.share(1));
  return {std::min(joint.log_probability - condition.log_probability, 0.0),
          std::hypot(joint.standard_error, condition.standard_error)};
}

double log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                       const Resources& resources) {
  return estimate_log_conditional(model, evidence, given, {.may_sample = false}, resources).log_probability;
}

// Each ranking comes from a run that is picked by its weight. The runs make twice as many as are wanted, so
// that few are used twice.
Answer<std::vector<Ranking>> estimate_sample(const Model& model, const PartialOrder& evidence,
                                             std::size_t count, const EstimateOptions& options,
                                             const Resources& resources) {
  const auto wanted = static_cast<double>(count);
  const Cost to_draw{2 * wanted * model.size() * costs::sampled_item,
                     wanted * (model.size() * sizeof(Item) + sizeof(Ranking))};
  EstimateOptions in_all = options;
  in_all.effort += to_draw.seconds;
  if (auto exact = within_effort(
          model, evidence, to_draw.memory_bytes, in_all, resources,
          [&](const Resources& limits) { return sample(model, evidence, count, options.seed, limits); }))
    return {std::move(*exact)};

  resources.require(to_draw, "an approximate sample");
  const Sampled sampled = sample_posterior(model, evidence, draws_per_run(model, 2 * wanted, resources),
                                           options, resources, true);
  const auto draw = [&](std::size_t cluster, std::size_t draws, std::uint64_t seed) {
    const Runs& runs = sampled.clusters[cluster];
    const RunWeights weights(runs.logs);
    Random random(seed);
    std::array<std::size_t, run_count> used{};
    std::vector<Ranking> rankings(draws);
    for (Ranking& ranking : rankings) {
      const int run = random.by_share(weights.shares());
      ranking = runs.draws[run][used[run]++ % runs.draws[run].size()];
    }
    return rankings;
  };
  return {model.is_mixture() ? mixed_draws(model, sampled.total.value.clusters, count, ~options.seed, draw)
                             : draw(0, count, ~options.seed),
          {},
          false};
}

bool estimate_sample_into(std::span<Item> cells, const Model& model, const PartialOrder& evidence,
                          const EstimateOptions& options, const Resources& resources) {
  const auto write_exactly = [&](const Resources& limits) {
    sample_into(cells, model, evidence, options.seed, limits);
    return true;
  };
  if (!options.may_sample)
    return *within_effort(model, evidence, cells.size_bytes(), options, resources, write_exactly);
  const auto drawn = estimate_sample(model, evidence, cells.size() / model.size(), options, resources);
  for (auto next = cells.begin(); const Ranking& ranking : drawn.value)
    next = std::ranges::copy(ranking, next).out;
  return drawn.exact;
}

}  // namespace mallownet

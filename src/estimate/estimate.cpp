#include "mallownet/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/gibbs.hpp"
#include "estimate/mixture.hpp"
#include "estimate/sampling.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

bool obeys(const Ranking& ranking, const PartialOrder& order, std::vector<int>& rank) {
  for (int r = 0; const Item item : ranking) rank[item] = r++;
  const auto by_rank = [&](Item item) { return rank[item]; };
  const auto clash = [&](const Group& better, const Group& worse) {
    return rank[std::ranges::max(better, {}, by_rank)] > rank[std::ranges::min(worse, {}, by_rank)];
  };
  return std::ranges::all_of(order.chains(), [&](const Chain& chain) {
    return std::ranges::adjacent_find(chain, clash) == chain.end();
  });
}

// Of the draws that obey `order`.
Mean share_that_obeys(const Sampled& sampled, const PartialOrder& order) {
  ByRun shares;
  const auto draws = static_cast<double>(sampled.draws[0].size());
  parallel_for(run_count, [&](std::size_t run) {
    std::vector<int> rank(order.size());
    shares[run] = static_cast<double>(std::ranges::count_if(
                      sampled.draws[run], [&](const Ranking& draw) { return obeys(draw, order, rank); })) /
                  draws;
  });
  const RunWeights weights(sampled.log_weights);
  const Mean mean = weights.mean(shares);
  // The draws are no better than the particles, whose error in ln P tells how much they may have missed.
  const double unseen = std::max(1 / (weights.effective_runs() * draws), sampled.estimate.standard_error / 2);
  return {mean.value, std::hypot(mean.error, unseen)};
}

}  // namespace

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options, const Resources& resources) {
  if (model.is_mixture()) {
    const auto [value, error, exact] = estimate_memberships(model, evidence, options, resources);
    return {value.log_probability, error.log_probability};
  }
  const auto exact = within_effort(
      options, resources, [&](const Resources& limits) { return log_probability(model, evidence, limits); });
  return exact ? Estimate{*exact, 0} : sample_posterior(model, evidence, 0, options, resources).estimate;
}

// A likely event is counted among the draws. A rare one takes a second estimate, under another seed, and so
// do reports and mixtures.
Estimate estimate_log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                                  const EstimateOptions& options, const Resources& resources) {
  constexpr double rare = 0.1;
  if (!evidence.cycle_with(given).empty()) return {-HUGE_VAL, 0};
  if (const auto exact = within_effort(options, resources, [&](const Resources& limits) {
        return log_conditional(model, evidence, given, limits);
      }))
    return {*exact, 0};

  const Budget budget(resources, 2);
  Estimate condition{};
  if (model.is_mixture() || !evidence.reports().empty()) {
    condition = estimate_log_probability(model, given, options, budget.share(1));
  } else {
    const double wanted = options.effort * costs::tally_share / (model.size() * costs::particle_step_back);
    const Sampled drawn =
        sample_posterior(model, given, draws_per_run(model, wanted, resources), options, budget.share(1));
    if (const auto [share, error] = share_that_obeys(drawn, evidence); share > rare && error < share / 4)
      return {std::min(std::log(share), 0.0), error / share};
    condition = drawn.estimate;
  }

  EstimateOptions other = options;
  other.seed = ~options.seed;
  const Estimate joint = estimate_log_probability(model, evidence.joined(given), other, budget.share(1));
  return {std::min(joint.log_probability - condition.log_probability, 0.0),
          std::hypot(joint.standard_error, condition.standard_error)};
}

// Each ranking comes from a run that is picked by its weight, and then has every item moved once.
Answer<std::vector<Ranking>> estimate_sample(const Model& model, const PartialOrder& evidence,
                                             std::size_t count, const EstimateOptions& options,
                                             const Resources& resources) {
  const auto wanted = static_cast<double>(count);
  const Cost to_move{wanted * model.size() * Gibbs::seconds_per_move(model.size()),
                     wanted * (model.size() * sizeof(Item) + sizeof(Ranking))};
  EstimateOptions in_all = options;
  in_all.effort += to_move.seconds;
  if (auto exact = within_effort(in_all, resources, [&](const Resources& limits) {
        return sample(model, evidence, count, options.seed, limits);
      }))
    return {std::move(*exact)};

  if (model.is_mixture()) return mixed::estimate_sample(model, evidence, count, options, resources);
  resources.require(to_move, "an approximate sample");
  const Budget budget(resources, in_all.effort);
  const Relations relations(evidence, {}, evidence.series());
  const Sampled sampled = sample_posterior(model, evidence, draws_per_run(model, 2 * wanted, resources),
                                           options, budget.share(options.effort));
  const ByRun shares = RunWeights(sampled.log_weights).shares();
  std::vector<Ranking> rankings(count);
  Random picks(~options.seed);
  std::array<std::size_t, run_count> used{};
  for (Ranking& ranking : rankings) {
    const int run = picks.by_share(shares);
    ranking = sampled.draws[run][used[run]++ % sampled.draws[run].size()];
  }
  const PairCosts pair_costs(model, relations);
  parallel_for(count, [&](std::size_t draw) {
    Random random(~options.seed, draw + 1);
    Gibbs gibbs(pair_costs, relations);
    for (Item item = 0; item < model.size(); ++item) gibbs.move(rankings[draw], item, random);
    budget.advance(to_move.seconds / wanted);
  });
  return {std::move(rankings), {}, false};
}

bool estimate_sample_into(std::span<Item> cells, const Model& model, const PartialOrder& evidence,
                          const EstimateOptions& options, const Resources& resources) {
  if (!options.may_sample) {
    offering_estimate(true, [&] { sample_into(cells, model, evidence, options.seed, resources); });
    return true;
  }
  const auto drawn = estimate_sample(model, evidence, cells.size() / model.size(), options, resources);
  for (auto next = cells.begin(); const Ranking& ranking : drawn.value)
    next = std::ranges::copy(ranking, next).out;
  return drawn.exact;
}

}  // namespace mallownet

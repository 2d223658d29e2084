#include <algorithm>
#include <cmath>

#include "estimate/gibbs.hpp"
#include "estimate/sampling.hpp"
#include "numeric/spans.hpp"
#include "ranking/clusters.hpp"
#include "ranking/marginal_tables.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// Each draw gives an item's chance of every slot among the others, which varies far less than the slot drawn.
// The sums have a row of ranks for each item asked for, if they are wanted, and then a row of wins for each.
void tally_slots(const Cluster& cluster, const PartialOrder& evidence, const MarginalQuery& query,
                 std::span<Ranking> draws, Matrix& sums, Random& random) {
  const Group items = looked_up(cluster.places, query.items);
  std::vector<int> row_of(cluster.model.size(), -1);
  for (int row = 0; const Item item : items) row_of[item] = row++;
  const Relations relations(evidence, {}, evidence.series());
  const PairCosts pair_costs(cluster.model, relations);
  Gibbs gibbs(pair_costs, relations);
  for (Ranking& ranking : draws)
    for (const Item item : items) {
      const auto [first, chances] = gibbs.move(ranking, item, random);
      if (query.rank) add_scaled(sums[row_of[item]].subspan(first), 1, chances);
      if (!query.pairwise) continue;
      const std::span<double> wins = sums[query.rank * items.size() + row_of[item]];
      double ahead = 0;
      std::size_t slot = 0;
      for (int passed = 0; const Item other : ranking) {
        if (other == item) continue;
        if (passed++ >= first && slot < chances.size()) ahead += chances[slot++];
        if (row_of[other] >= 0) wins[row_of[other]] += ahead;
      }
    }
}

// The tables from those rows. Where the evidence settles a cell, it is exact.
Answer<Marginals> as_marginals(const PosteriorMeans& means, const Model& model, const Relations& relations,
                               const MarginalQuery& query) {
  Answer<Marginals> result{blank_marginals(model, query), blank_marginals(model, query), false};
  auto& [value, error, exact] = result;
  value.clusters = means.total.value.clusters;
  error.clusters = means.total.standard_error.clusters;
  const int first_wins = value.rank.rows();
  for (int row = 0; row < value.rank.rows(); ++row) {
    int best = 0;
    int worst = model.size() - 1;
    for (Item other = 0; other < model.size(); ++other) {
      best += relations.beats(other, query.items[row]);
      worst -= relations.beats(query.items[row], other);
    }
    for (int rank = best; rank <= worst; ++rank) {
      value.rank[row][rank] = best == worst ? 1 : std::min(means.values[row][rank], 1.0);
      error.rank[row][rank] = best == worst ? 0 : means.errors[row][rank];
    }
  }
  // Both items of a pair have given a value. Their mean's error is at most the mean of their errors.
  for (int a = 0; a < value.pairwise.rows(); ++a)
    for (int b = 0; b < a; ++b) {
      const bool wins = relations.beats(query.items[a], query.items[b]);
      const bool is_open = !wins && !relations.beats(query.items[b], query.items[a]);
      const double mean = (means.values[first_wins + a][b] + 1 - means.values[first_wins + b][a]) / 2;
      set_inversion(value, a, b, is_open ? std::max(mean, 0.0) : wins);
      error.pairwise[a][b] = error.pairwise[b][a] =
          is_open * (means.errors[first_wins + a][b] + means.errors[first_wins + b][a]) / 2;
    }
  return result;
}

}  // namespace

PosteriorMeans posterior_means(const Model& model, const PartialOrder& evidence, std::size_t rows,
                               double seconds_per_draw, const DrawTally& tally,
                               const EstimateOptions& options, const Resources& resources) {
  std::vector<Cluster> clusters(model.clusters().begin(), model.clusters().end());
  if (clusters.empty()) clusters.push_back({1, model, all_items(model.size())});
  const double seconds_each = clusters.size() * (seconds_per_draw + model.size() * costs::sampled_item);
  const std::size_t draws =
      draws_per_run(model, options.effort * costs::tally_share / seconds_each, resources);
  const double seconds_to_tally = run_count * static_cast<double>(draws) * seconds_each;
  resources.require({seconds_to_tally, bytes_for_means(model, rows)}, "an estimate");

  EstimateOptions to_draw = options;
  to_draw.effort *= 1 - costs::tally_share;
  const Budget budget(resources, to_draw.effort + seconds_to_tally);
  Sampled sampled = sample_posterior(model, evidence, draws, to_draw, budget.share(to_draw.effort));
  std::vector by_run(run_count, Matrix(rows, model.size()));
  parallel_for(run_count, [&](std::size_t run) {
    Random random(~options.seed, run);
    for (auto part = sampled.clusters.begin(); const Cluster& cluster : clusters) {
      Matrix sums(rows, model.size());
      tally(cluster, part->draws[run], sums, random);
      const double membership = std::exp(part++->logs[run] - sampled.logs[run]);
      add_scaled(by_run[run].cells(), membership / static_cast<double>(draws), sums.cells());
    }
    budget.advance(seconds_to_tally / run_count);
  });

  // A region that none of N draws has met may hold 3 / N of the posterior (the rule of three). The particles
  // behind the draws can miss more, and the error of their total tells how much.
  const double unseen =
      std::hypot(3.0 / (run_count * draws), sampled.total.standard_error.log_probability / 2);
  const RunWeights weights(sampled.logs);
  PosteriorMeans means{by_run[0], by_run[0], sampled.total};
  parallel_for(rows, [&](std::size_t row) {
    double largest = 0;
    for (const Matrix& one : by_run) largest += std::ranges::max(one[row]) / run_count;
    for (int column = 0; column < model.size(); ++column) {
      ByRun values;
      std::ranges::transform(by_run, values.begin(), [&](const Matrix& one) { return one[row][column]; });
      const Mean mean = weights.mean(values, unseen * std::min(largest, 1.0));
      means.values[row][column] = mean.value;
      means.errors[row][column] = mean.error;
    }
  });
  return means;
}

Answer<Marginals> estimate_marginals(const Model& model, const PartialOrder& stated,
                                     const MarginalQuery& asked, const EstimateOptions& options,
                                     const Resources& resources) {
  const MarginalQuery query = with_items_listed(asked, model.size());
  const std::size_t rows = query.items.size() * (query.rank + query.pairwise);
  if (auto exact =
          within_effort(model, stated, bytes_for_means(model, rows), options, resources,
                        [&](const Resources& limits) { return marginals(model, stated, query, limits); })) {
    if (!options.may_sample) return {std::move(*exact)};
    Answer<Marginals> result{std::move(*exact), blank_marginals(model, query)};
    result.standard_error.clusters.resize(model.clusters().size());
    return result;
  }

  const PartialOrder evidence = model.noise() == 0 ? stated.made_certain() : stated;
  const auto tally = [&](const Cluster& cluster, std::span<Ranking> draws, Matrix& sums, Random& random) {
    tally_slots(cluster, in_cluster(evidence, cluster), query, draws, sums, random);
  };
  const double seconds_per_draw = query.items.size() * Gibbs::seconds_per_move(model.size());
  return as_marginals(posterior_means(model, evidence, rows, seconds_per_draw, tally, options, resources),
                      model, Relations(evidence, {}, evidence.series()), query);
}

}  // namespace mallownet

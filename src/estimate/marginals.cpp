#include <algorithm>
#include <cmath>

#include "estimate/gibbs.hpp"
#include "estimate/mixture.hpp"
#include "estimate/sampling.hpp"
#include "ranking/marginal_tables.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// Each draw gives an item's chance of every slot among the others, which varies far less than the slot drawn.
Marginals tally(const Model& model, const Relations& relations, const MarginalQuery& query,
                std::vector<Ranking>& draws, Random& random, const Budget& budget) {
  Marginals result = blank_marginals(model, query);
  std::vector<int> row_of(model.size(), -1);
  for (std::size_t row = 0; row < query.items.size(); ++row) row_of[query.items[row]] = static_cast<int>(row);
  const double share = 1.0 / static_cast<double>(draws.size());
  const PairCosts pair_costs(model, relations);
  Gibbs gibbs(pair_costs, relations);
  for (Ranking& ranking : draws) {
    for (const Item item : query.items) {
      const auto [first, chances] = gibbs.move(ranking, item, random);
      if (query.rank)
        for (std::size_t s = 0; s < chances.size(); ++s)
          result.rank[row_of[item]][first + s] += share * chances[s];
      if (!query.pairwise) continue;
      double ahead = 0;
      std::size_t slot = 0;
      for (int passed = 0; const Item other : ranking) {
        if (other == item) continue;
        if (passed++ >= first && slot < chances.size()) ahead += share * chances[slot++];
        if (row_of[other] >= 0) result.pairwise[row_of[item]][row_of[other]] += ahead;
      }
    }
    budget.advance(Gibbs::seconds_per_move(model.size()) * static_cast<double>(query.items.size()));
  }
  // Both items of a pair have given a value.
  for (int a = 0; a < result.pairwise.rows(); ++a)
    for (int b = 0; b < a; ++b) {
      result.pairwise[a][b] = (result.pairwise[a][b] + 1 - result.pairwise[b][a]) / 2;
      result.pairwise[b][a] = 1 - result.pairwise[a][b];
    }
  return result;
}

// A cell that no draw came near has no spread. Its error is about two draws' worth, where the row's other
// cells tell how many independent draws there are in effect. And the runs may have missed a share `unseen` of
// the posterior, which could fill any cell as it does the row's largest.
void widen_errors(std::span<const double> values, std::span<double> errors, double draws, double unseen) {
  double of_one_draw = 0;
  double found = 0;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    of_one_draw += values[cell] * (1 - values[cell]);
    found += errors[cell] * errors[cell];
  }
  const double least = std::max(2 / draws, std::min(found / (of_one_draw + 1 / draws), 1.0 / run_count));
  const double missed = unseen * std::min(std::ranges::max(values), 0.5);
  for (double& error : errors) error = std::hypot(error, least, missed);
}

void settle(Answer<Marginals>& result, const Relations& relations) {
  const Group& items = result.value.items;
  const auto set = [&](Matrix Marginals::*table, int row, int column, double value) {
    (result.value.*table)[row][column] = value;
    (result.standard_error.*table)[row][column] = 0;
  };
  const int size = result.value.rank.columns();
  for (int row = 0; row < result.value.rank.rows(); ++row) {
    int best = 0;
    int worst = size - 1;
    for (Item other = 0; other < size; ++other) {
      best += relations.beats(other, items[row]);
      worst -= relations.beats(items[row], other);
    }
    for (int rank = 0; rank < size; ++rank)
      if (rank < best || rank > worst || best == worst) set(&Marginals::rank, row, rank, rank == best);
  }
  for (int a = 0; a < result.value.pairwise.rows(); ++a)
    for (int b = 0; b < result.value.pairwise.rows(); ++b)
      if (const bool wins = relations.beats(items[a], items[b]);
          wins || a == b || relations.beats(items[b], items[a]))
        set(&Marginals::pairwise, a, b, wins);
}

}  // namespace

Answer<Marginals> estimate_marginals(const Model& model, const PartialOrder& evidence,
                                     const MarginalQuery& asked, const EstimateOptions& options,
                                     const Resources& resources) {
  const MarginalQuery query = with_items_listed(asked, model.size());
  if (auto exact = within_effort(options, resources, [&](const Resources& limits) {
        return marginals(model, evidence, query, limits);
      })) {
    if (!options.may_sample) return {std::move(*exact)};
    Answer<Marginals> result{std::move(*exact), blank_marginals(model, query)};
    result.standard_error.clusters.resize(model.clusters().size());
    return result;
  }
  if (model.is_mixture()) return mixed::estimate_marginals(model, evidence, query, options, resources);

  const auto rows = static_cast<double>(query.items.size());
  const double cells = rows * (query.rank * model.size() + query.pairwise * rows);
  const double seconds_per_draw =
      rows * Gibbs::seconds_per_move(model.size()) + model.size() * costs::particle_step_back;
  const std::size_t draws =
      draws_per_run(model, options.effort * costs::tally_share / seconds_per_draw, resources);
  const double seconds_to_tally = run_count * static_cast<double>(draws) * seconds_per_draw;
  resources.require({seconds_to_tally, (run_count + 2) * cells * sizeof(double)}, "an estimate");

  EstimateOptions to_draw = options;
  to_draw.effort *= 1 - costs::tally_share;
  const Budget budget(resources, to_draw.effort + seconds_to_tally);
  const Relations relations(evidence, {}, evidence.series());
  Sampled sampled = sample_posterior(model, evidence, draws, to_draw, budget.share(to_draw.effort));
  std::array<Marginals, run_count> tallies;
  parallel_for(run_count, [&](std::size_t run) {
    Random random(~options.seed, run);
    tallies[run] = tally(model, relations, query, sampled.draws[run], random, budget);
  });

  const RunWeights weights(sampled.log_weights);
  Answer<Marginals> result{blank_marginals(model, query), blank_marginals(model, query), false};
  for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
    parallel_for((result.value.*table).rows(), [&](std::size_t row) {
      const std::span<double> values = (result.value.*table)[row];
      const std::span<double> errors = (result.standard_error.*table)[row];
      for (std::size_t cell = 0; cell < values.size(); ++cell) {
        ByRun by_run;
        std::ranges::transform(tallies, by_run.begin(),
                               [&](const Marginals& one) { return (one.*table)[row][cell]; });
        const Mean mean = weights.mean(by_run);
        values[cell] = std::clamp(mean.value, 0.0, 1.0);
        errors[cell] = mean.error;
      }
      widen_errors(values, errors, weights.effective_runs() * static_cast<double>(draws),
                   sampled.estimate.standard_error);
    });
  settle(result, relations);
  return result;
}

}  // namespace mallownet

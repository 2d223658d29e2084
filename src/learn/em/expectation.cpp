#include "learn/em/steps.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/random.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

const MarginalQuery all_pairs{.rank = false};

// The noise of the sum is least when a row's draws follow its share of the voters.
std::size_t draws_for(double share) { return static_cast<std::size_t>(std::clamp(1e5 * share, 64.0, 1e4)); }

Matrix mean_pairwise(const std::vector<Ranking>& draws) {
  const std::size_t m = draws.front().size();
  std::vector<int> wins(m * m);
  for (const Ranking& ranking : draws) {
    const std::vector<int> rank = places_in(ranking);
    for (std::size_t a = 0; a < m; ++a) {
      const int own = rank[a];
      for (std::size_t b = 0; b < m; ++b) wins[a * m + b] += own < rank[b];
    }
  }
  Matrix mean(m, m);
  std::ranges::transform(wins, mean.cells().begin(),
                         [&](int n) { return n / static_cast<double>(draws.size()); });
  return mean;
}

// The way to one row's posterior pairwise matrix.
struct Completion {
  Cost cost;
  std::function<Matrix(const Resources&)> run;
  bool draws = false;
};

Completion plan_completion(const Model& model, const PartialOrder& evidence, std::size_t draws,
                           std::uint64_t seed, double exact_seconds, const Resources& resources) {
  const auto query = prepare_marginals(model, evidence, all_pairs, resources);
  Completion exact{query.cost(), [query](const Resources& share) { return query.run(share).pairwise; }};
  if (evidence.grades() || exact.cost.fits({exact_seconds, resources.memory_bytes})) return exact;
  const Cost forward = probability_cost(model, evidence, resources);
  const double m = model.size();
  const Cost drawn{2 * forward.seconds + costs::drawn_pair * m * m * static_cast<double>(draws),
                   std::min(m * forward.memory_bytes, resources.memory_bytes)};
  if (exact.cost.fits({2 * drawn.seconds, resources.memory_bytes})) return exact;
  return {drawn,
          [=, &model](const Resources& share) {
            return mean_pairwise(sample(model, evidence, draws, seed, share));
          },
          true};
}

void add_voters(Matrix& beats, double voters, const Matrix& pairwise, const Ranking& order) {
  for (int a = 0; a < pairwise.rows(); ++a)
    for (int b = 0; b < pairwise.rows(); ++b) beats[order[a]][order[b]] += voters * pairwise[a][b];
}

}  // namespace

Statistics Expectation::amplified(double factor) const {
  Statistics result = statistics;
  std::ranges::transform(prior.cells(), statistics.beats.cells(), result.beats.cells().begin(),
                         [&](double before, double after) {
                           return std::clamp(before + factor * (after - before), 0.0, result.voters);
                         });
  return result;
}

// By Fisher's identity, a score is the prior mean of a theta's inversions less their posterior mean.
Expectation expect(const DistinctRows& rows, const Candidate& current, double exact_seconds,
                   std::uint64_t seed, const Budget& budget) {
  const Model& model = current.model;
  const Model tied = model.tied();
  const Resources resources = budget.share(0);
  const int m = model.size();
  const std::vector<Item> places = places_in(current.order);
  const Ranking reference = all_items(m);
  const Matrix unconditioned = marginals(model, PartialOrder(m), all_pairs, resources).pairwise;
  const std::vector<double> prior = inversions_by_theta(model, reference, unconditioned);
  const double voters = std::reduce(rows.voters.begin(), rows.voters.end());
  Expectation result{{voters, Matrix(m, m)}, Matrix(m, m), Matrix(rows.size(), prior.size())};
  add_voters(result.prior, voters, unconditioned, current.order);

  // Rows are summed in their own order, whichever thread solved them, so a batch of matrices waits.
  const std::size_t batch = std::clamp<std::size_t>(2'000'000 / m / m, 4, 4096);
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    std::vector<Completion> plans(std::min(batch, rows.size() - first));
    std::vector<Cost> costs(plans.size());
    std::vector<Matrix> pairwise(plans.size());
    parallel_for(plans.size(), [&](std::size_t j) {
      plans[j] = plan_completion(tied, rows.rows[first + j]->order.relabelled(places, m),
                                 draws_for(rows.voters[first + j] / voters), Random(seed, first + j).bits(),
                                 exact_seconds / static_cast<double>(rows.size()), resources);
      costs[j] = plans[j].cost;
    });
    run_within_memory(costs, resources.memory_bytes, [&](std::size_t j, int) {
      pairwise[j] = plans[j].run(resources);
      std::ranges::transform(prior, inversions_by_theta(model, reference, pairwise[j]),
                             result.scores[first + j].begin(), std::minus());
    });
    for (std::size_t j = 0; j < plans.size(); ++j) {
      result.sampled_rows += plans[j].draws;
      add_voters(result.statistics.beats, rows.voters[first + j], pairwise[j], current.order);
    }
  }
  return result;
}

}  // namespace mallownet

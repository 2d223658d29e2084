#include "learn/em/expectation.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/random.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

const MarginalQuery all_pairs{.rank = false};

struct Job {
  PartialOrder evidence;
  std::size_t draws = 0;  // 0 for the exact matrix.
  Matrix pairwise{};
};

// The noise of the sum is least when a row's draws follow its share of the voters.
std::size_t draws_for(double share) { return static_cast<std::size_t>(std::clamp(1e5 * share, 64.0, 1e4)); }

Cost choose_method(const Model& model, Job& job, double share, double exact_seconds,
                   const Resources& resources) {
  const Cost exact = marginals_cost(model, job.evidence, all_pairs, resources);
  if (job.evidence.grades() || is_within(exact, {resources.memory_bytes, exact_seconds})) return exact;
  const Cost forward = probability_cost(model, job.evidence, resources);
  const double m = model.size();
  const Cost drawn{2 * forward.seconds + 2e-9 * m * m * static_cast<double>(draws_for(share)),
                   std::min(m * forward.memory_bytes, resources.memory_bytes)};
  if (is_within(exact, {resources.memory_bytes, 2 * drawn.seconds})) return exact;
  job.draws = draws_for(share);
  return drawn;
}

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
                   std::uint64_t seed, const Resources& resources, const Deadline& deadline) {
  const Model& model = current.model;
  const int m = model.size();
  const std::vector<Item> places = places_in(current.order);
  const Ranking reference = reference_order(m);
  const Matrix unconditioned = marginals(model, PartialOrder(m), all_pairs, resources).pairwise;
  const std::vector<double> prior = inversions_by_theta(model, reference, unconditioned);
  const double voters = std::reduce(rows.voters.begin(), rows.voters.end());
  Expectation result{{voters, Matrix(m, m)}, Matrix(m, m), Matrix(rows.size(), prior.size())};
  add_voters(result.prior, voters, unconditioned, current.order);

  // Rows are summed in their own order, whichever thread solved them, so a batch of matrices waits.
  const std::size_t batch = std::clamp<std::size_t>(2'000'000 / m / m, 4, 4096);
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    std::vector<Job> jobs(std::min(batch, rows.size() - first));
    std::vector<Cost> costs(jobs.size());
    parallel_for(jobs.size(), [&](std::size_t j) {
      deadline.check();
      jobs[j].evidence = rows.rows[first + j]->order.relabelled(places, m);
      costs[j] = choose_method(model, jobs[j], rows.voters[first + j] / voters,
                               exact_seconds / static_cast<double>(rows.size()), resources);
    });
    run_rows(costs, resources, [&](std::size_t j) {
      deadline.check();
      Job& job = jobs[j];
      job.pairwise = job.draws == 0 ? marginals(model, job.evidence, all_pairs, resources).pairwise
                                    : mean_pairwise(sample(model, job.evidence, job.draws,
                                                           Random(seed, first + j).bits(), resources));
      std::ranges::transform(prior, inversions_by_theta(model, reference, job.pairwise),
                             result.scores[first + j].begin(), std::minus());
    });
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      result.sampled_rows += jobs[j].draws > 0;
      add_voters(result.statistics.beats, rows.voters[first + j], jobs[j].pairwise, current.order);
    }
  }
  return result;
}

}  // namespace mallownet

#include "estimate/runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/spans.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// With fewer, the runs' weights are so skewed that the heavy ones which carry the mean may all be missing.
constexpr double least_effective_runs = 7;
// Student's quantile at 97.5% for that many runs, over the normal one.
constexpr double students_factor = 1.25;

}  // namespace

Runs make_runs(std::uint64_t seed, double particles, const std::function<Run(std::size_t, Random&)>& make) {
  Runs runs{.resolution = 0.5 / particles};
  parallel_for(run_count, [&](std::size_t index) {
    Random random(seed, index);
    Run run = make(index, random);
    runs.logs[index] = run.log_probability;
    runs.draws[index] = std::move(run.draws);
  });
  return runs;
}

RunWeights::RunWeights(const ByRun& logs)
    : shares_(logs),
      log_mean_(to_shares(shares_) - std::log(run_count)),
      effective_runs_(1 / std::inner_product(shares_.begin(), shares_.end(), shares_.begin(), 0.0)) {}

bool RunWeights::are_even() const { return effective_runs_ >= least_effective_runs; }

// The mean of ln X is about ln(mean of X) less half the relative variance of X.
Estimate RunWeights::estimate(double resolution) const {
  const double variance = std::max(run_count / effective_runs_ - 1, 0.0) / (run_count - 1);
  return {std::min(log_mean_ + variance / 2, 0.0),
          std::hypot(students_factor * std::sqrt(variance), resolution)};
}

Mean RunWeights::mean(const ByRun& values, double unseen) const {
  const double mean = std::inner_product(values.begin(), values.end(), shares_.begin(), 0.0);
  double squares = 0;
  for (int run = 0; run < run_count; ++run) squares += std::pow(shares_[run] * (values[run] - mean), 2);
  return {mean, std::hypot(students_factor * std::sqrt(squares / (1 - 1 / effective_runs_)), unseen)};
}

}  // namespace mallownet

#include "estimate/runs.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/spans.hpp"

namespace mallownet {

// Student's t over the normal quantile at 97.5% widens an error, so that two standard errors cover 95%.
RunWeights::RunWeights(const ByRun& logs) : shares_(logs) {
  constexpr double normal_quantile = 1.959963984540054;
  to_shares(shares_);
  for (const double share : shares_) squares_ += share * share;
  const double freedom = std::max(1.0, effective_runs() - 1);
  widening_ =
      quantile(boost::math::students_t(freedom), 0.975) / normal_quantile * std::sqrt(1 + 1 / freedom);
}

Mean RunWeights::mean(const ByRun& values) const {
  const double mean = std::inner_product(values.begin(), values.end(), shares_.begin(), 0.0);
  double variance = 0;
  double excess_from_top = 0;
  for (int run = 0; run < run_count; ++run) {
    const double term = shares_[run] * (values[run] - mean);
    variance += term * term;
    if (end_of_run(run) == from_top) excess_from_top += term;
  }
  const double spread = widening_ * std::sqrt(variance);
  // That is half the gap if the ends weigh alike, and less if one of them has found little.
  return {mean, std::max(spread, 2 * std::abs(excess_from_top))};
}

Estimate pooled(const ByRun& logs) {
  const ByRun shares = RunWeights(logs).shares();
  const auto top = std::ranges::max_element(logs) - logs.begin();
  const Mean mean = RunWeights().mean(shares);
  // Runs are seldom much too high. One that stands clear of the others' scatter has found what they all
  // missed.
  ByRun sorted = shares;
  std::ranges::sort(sorted);
  const double median = sorted[run_count / 2];
  const double clear = sorted.back() - median - 3 * (sorted[3 * run_count / 4] - sorted[run_count / 4]);
  return {logs[top] + std::log(mean.value / shares[top]),
          std::max(mean.error, std::min(clear, mean.value / 2) / 2) / mean.value};
}

std::array<double, 2> spreads(const ByRun& logs) {
  constexpr double each = run_count / 2.0;
  std::array<double, 2> means{};
  std::array<double, 2> result{};
  for (int run = 0; run < run_count; ++run) means[end_of_run(run)] += logs[run] / each;
  for (int run = 0; run < run_count; ++run)
    result[end_of_run(run)] += std::pow(logs[run] - means[end_of_run(run)], 2) / (each - 1);
  for (double& spread : result) spread = std::sqrt(spread);
  return result;
}

}  // namespace mallownet

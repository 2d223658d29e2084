#include "learn/em/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mallownet {

ThetaStep scoring_step(const Matrix& scores, std::span<const double> voters) {
  ThetaStep step;
  for (int t = 0; t < scores.columns(); ++t) {
    double gradient = 0;
    double information = 1e-9;
    for (int row = 0; row < scores.rows(); ++row) {
      gradient += voters[row] * scores[row][t];
      information += voters[row] * scores[row][t] * scores[row][t];
    }
    step.gradient.push_back(gradient);
    step.change.push_back(gradient / information);
  }
  return step;
}

ThetaStep newton_step(std::vector<double> gradient, const Matrix& covariance) {
  std::vector<double> change(gradient.size());
  for (std::size_t t = 0; t < change.size(); ++t)
    change[t] = std::inner_product(gradient.begin(), gradient.end(), covariance[t].begin(), 0.0);
  return {std::move(gradient), std::move(change)};
}

void search_line(Ascent& ascent, const Candidate& from, ThetaStep step) {
  const std::vector<double> start = from.model.thetas();
  double slope = 0;
  for (std::size_t t = 0; t < start.size(); ++t) {
    step.change[t] =
        std::clamp(step.change[t], -start[t], std::min(start[t] + 0.25, max_fitted_theta - start[t]));
    slope += step.gradient[t] * step.change[t];
  }
  if (slope <= 0) return;
  const auto rise_at = [&](double length) {
    std::vector<double> thetas = start;
    for (std::size_t t = 0; t < thetas.size(); ++t)
      thetas[t] = std::clamp(thetas[t] + length * step.change[t], 0.0, max_fitted_theta);
    const double lead = ascent.best().log_likelihood - from.log_likelihood;
    return lead + ascent.offer(from.order, from.model.with_thetas(thetas));
  };
  const double shortfall = std::max(slope - rise_at(1), slope / 4);
  const double peak = std::max(slope / (2 * shortfall), 0.05);
  if (std::abs(peak - 1) > 0.1) rise_at(peak);
}

void settle_on_bounds(Ascent& ascent) {
  for (std::size_t t = 0; t < ascent.best().model.thetas().size(); ++t) {
    std::vector<double> thetas = ascent.best().model.thetas();
    const double bound = thetas[t] < 1e-2 ? 0 : thetas[t] > 3 ? max_fitted_theta : thetas[t];
    if (std::exchange(thetas[t], bound) != bound)
      ascent.offer(ascent.best().order, ascent.best().model.with_thetas(thetas), 0);
  }
}

}  // namespace mallownet

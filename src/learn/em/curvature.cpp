#include "learn/em/steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mallownet {
namespace {

// Goodnight's sweep operator. Once all of a block is swept, it holds that block's inverse.
void sweep(Matrix& a, int k) {
  const double pivot = std::exchange(a[k][k], 1);
  for (double& cell : a[k]) cell /= pivot;
  for (int i = 0; i < a.rows(); ++i) {
    if (i == k) continue;
    const double factor = std::exchange(a[i][k], 0);
    for (int j = 0; j < a.rows(); ++j) a[i][j] -= factor * a[k][j];
  }
}

}  // namespace

std::optional<Curvature> exact_curvature(Ascent& ascent, double seconds) {
  const Candidate at = ascent.best();
  const std::vector<double> thetas = at.model.thetas();
  const int count = static_cast<int>(thetas.size());
  if (count > 1 && 0.5 * count * (count + 3) * ascent.seconds() > seconds) return std::nullopt;

  const auto step = [&](int t) { return std::min(1e-3 * (thetas[t] + 0.25), thetas[t]); };
  bool is_in_reach = true;
  const auto change = [&](int s, int s_steps, int t, int t_steps) {
    std::vector<double> moved = thetas;
    moved[s] += s_steps * step(s);
    moved[t] += t_steps * step(t);
    const double value = ascent.log_likelihood(at.order, at.model.with_thetas(moved));
    is_in_reach &= std::isfinite(value);
    return value - at.log_likelihood;
  };
  Curvature curvature{std::vector<double>(count), Matrix(count, count)};
  std::vector<double> up(count);
  for (int s = 0; s < count && is_in_reach; ++s) {
    if (is_on_bound(thetas[s])) continue;
    up[s] = change(s, +1, s, 0);
    const double down = change(s, -1, s, 0);
    curvature.gradient[s] = (up[s] - down) / (2 * step(s));
    curvature.information[s][s] = -(up[s] + down) / (step(s) * step(s));
    for (int t = 0; t < s; ++t)
      if (!is_on_bound(thetas[t]))
        curvature.information[s][t] = curvature.information[t][s] =
            (up[s] + up[t] - change(s, 1, t, 1)) / (step(s) * step(t));
  }
  return is_in_reach ? std::optional(curvature) : std::nullopt;
}

Matrix empirical_information(const Matrix& scores, std::span<const double> voters) {
  Matrix information(scores.columns(), scores.columns());
  for (int row = 0; row < scores.rows(); ++row)
    for (int s = 0; s < scores.columns(); ++s)
      for (int t = 0; t < scores.columns(); ++t)
        information[s][t] += voters[row] * scores[row][s] * scores[row][t];
  return information;
}

// A theta is not identified if the earlier ones leave it next to none of its own information, or if its
// standard error would dwarf the whole range of theta.
Matrix covariance(Matrix information, std::span<const double> thetas) {
  std::vector<double> own(thetas.size());
  for (int t = 0; t < information.rows(); ++t) own[t] = information[t][t];
  for (int t = 0; t < information.rows(); ++t) {
    if (!is_on_bound(thetas[t]) && information[t][t] > 1e-3 * (std::abs(own[t]) + 1)) {
      sweep(information, t);
      continue;
    }
    for (int s = 0; s < information.rows(); ++s) information[s][t] = information[t][s] = 0;
  }
  return information;
}

}  // namespace mallownet

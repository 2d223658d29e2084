#include <algorithm>
#include <cmath>
#include <utility>

#include "learn/search/truth.hpp"

namespace mallownet {
namespace {

bool is_on_bound(double theta) { return theta == 0 || theta >= max_fitted_theta; }

// By differences of exact slopes. Zero for the thetas on a bound.
Matrix observed_information(const Gradients& gradients, const Model& model) {
  const std::vector<double> thetas = model.thetas();
  const std::vector<double> slopes = gradients.total(model).slopes;
  Matrix information(thetas.size(), thetas.size());
  for (int s = 0; s < information.rows(); ++s) {
    if (is_on_bound(thetas[s])) continue;
    std::vector<double> moved = thetas;
    const double step = 1e-5 * (thetas[s] + 1.0 / model.size());
    moved[s] += step;
    const std::vector<double> moved_slopes = gradients.total(model.with_thetas(moved)).slopes;
    for (int t = 0; t < information.rows(); ++t) {
      information[s][t] += (slopes[t] - moved_slopes[t]) / (2 * step);
      information[t][s] += (slopes[t] - moved_slopes[t]) / (2 * step);
    }
  }
  return information;
}

// The outer product of the rows' slopes, which tends to the same as voters grow.
Matrix empirical_information(std::span<const Gradient> rows, std::span<const double> voters) {
  Matrix information(rows[0].slopes.size(), rows[0].slopes.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (int s = 0; s < information.rows(); ++s)
      for (int t = 0; t < information.rows(); ++t)
        information[s][t] += voters[i] * rows[i].slopes[s] * rows[i].slopes[t];
  return information;
}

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

// A theta is not identified if the earlier ones leave it next to none of its own information, or if its
// standard error would dwarf the whole range of theta.
std::vector<double> invert(Matrix information, std::span<const double> thetas) {
  std::vector<double> diagonal(thetas.size());
  for (int t = 0; t < information.rows(); ++t) diagonal[t] = information[t][t];
  for (int t = 0; t < information.rows(); ++t) {
    if (!is_on_bound(thetas[t]) && information[t][t] > 1e-3 * (std::abs(diagonal[t]) + 1)) {
      sweep(information, t);
      continue;
    }
    for (int s = 0; s < information.rows(); ++s) information[s][t] = information[t][s] = 0;
  }
  for (int t = 0; t < information.rows(); ++t) diagonal[t] = is_on_bound(thetas[t]) ? NAN : information[t][t];
  return diagonal;
}

}  // namespace

Variances variances_of(const Truth& truth, double seconds) {
  constexpr std::size_t rows_for_a_theta = 10;
  const Model& model = truth.best().model;
  const std::vector<double> thetas = model.thetas();
  const std::optional<Gradients> gradients = Gradients::plan(truth, truth.best(), seconds);
  const auto inside = std::ranges::count_if(thetas, std::not_fn(is_on_bound));
  if (gradients && gradients->seconds() * static_cast<double>(inside + 1) < seconds)
    return {invert(observed_information(*gradients, model), thetas)};
  if (gradients && truth.rows().size() >= rows_for_a_theta * inside)
    return {invert(empirical_information(gradients->of_rows(model), truth.rows().voters), thetas),
            ErrorSource::scores};
  return {std::vector<double>(thetas.size(), NAN)};
}

}  // namespace mallownet

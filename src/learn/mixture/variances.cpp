#include <algorithm>
#include <cmath>

#include "learn/information.hpp"
#include "learn/mixture/em.hpp"
#include "support/sequences.hpp"

// A row's derivative in anything of cluster k's is its share in k times its derivative under k alone. The
// last weight is one less the others.
namespace mallownet {
namespace {

class RowGradients {
 public:
  explicit RowGradients(const MixtureState& state) : state_(state) {}

  void add_thetas(int k) {
    const Model& model = state_.cluster(k).model;
    const std::vector<double> thetas = model.thetas();
    for (std::size_t t = 0; t < thetas.size(); ++t) {
      if (!start_column(thetas[t] == 0 || thetas[t] >= max_fitted_theta)) continue;
      std::vector<double> low = thetas;
      std::vector<double> high = thetas;
      high[t] += 0.02 * (thetas[t] + 1.0 / model.size());
      low[t] = std::max(2 * thetas[t] - high[t], 0.0);
      add_difference(k, model.with_thetas(low), model.with_thetas(high), high[t] - low[t]);
    }
  }

  void add_noise() {
    const double noise = state_.cluster(0).model.noise();
    if (!start_column(noise < 1e-6 || noise >= most_fitted_noise)) return;
    const double step = 0.02 * std::min(noise, 0.5 - noise);
    for (int k = 0; k < state_.size(); ++k) {
      const Model& model = state_.cluster(k).model;
      add_difference(k, model.with_noise(noise - step), model.with_noise(noise + step), 2 * step);
    }
  }

  void add_weight(int k) {
    const int last = state_.size() - 1;
    start_column(false);
    for (std::size_t i = 0; i < state_.voters().size(); ++i)
      columns_.back()[i] =
          share(k, i) / state_.components()[k].weight - share(last, i) / state_.components()[last].weight;
  }

  Matrix covariance() const {
    Matrix information(columns_.size(), columns_.size());
    std::vector<double> gradient(columns_.size());
    for (std::size_t i = 0; i < state_.voters().size(); ++i) {
      for (std::size_t c = 0; c < gradient.size(); ++c) gradient[c] = columns_[c][i];
      add_outer_product(information, state_.voters()[i], gradient);
    }
    return covariance_of(std::move(information), is_on_bound_);
  }

 private:
  double share(int k, std::size_t row) const { return state_.members(k)[row] / state_.voters()[row]; }

  bool start_column(bool is_on_bound) {
    columns_.emplace_back(state_.voters().size());
    is_on_bound_.push_back(is_on_bound);
    return !is_on_bound;
  }

  void add_difference(int k, const Model& low, const Model& high, double width) {
    std::vector<float> below(state_.voters().size());
    std::vector<float> above(below.size());
    state_.method().score({state_.cluster(k).order, low}, below);
    state_.method().score({state_.cluster(k).order, high}, above);
    for (std::size_t i = 0; i < below.size(); ++i)
      columns_.back()[i] += share(k, i) * (above[i] - below[i]) / width;
  }

  const MixtureState& state_;
  std::vector<std::vector<double>> columns_;
  std::vector<bool> is_on_bound_;
};

}  // namespace

Variances variances_of(const MixtureState& state) {
  RowGradients gradients(state);
  for (int k = 0; k + 1 < state.size(); ++k) gradients.add_weight(k);
  for (int k = 0; k < state.size(); ++k) gradients.add_thetas(k);
  if (state.fits_noise()) gradients.add_noise();
  const Matrix covariance = gradients.covariance();

  Variances result;
  double of_last = 0;
  for (int k = 0; k + 1 < state.size(); ++k) {
    result.of_weights.push_back(covariance[k][k]);
    for (int other = 0; other + 1 < state.size(); ++other) of_last += covariance[k][other];
  }
  result.of_weights.push_back(of_last);
  if (contains(result.of_weights, 0)) std::ranges::fill(result.of_weights, NAN);
  for (int c = state.size() - 1; c < covariance.rows(); ++c) result.of_thetas.push_back(covariance[c][c]);
  if (state.fits_noise()) {
    result.of_noise = result.of_thetas.back();
    result.of_thetas.pop_back();
  }
  return result;
}

}  // namespace mallownet

#include <algorithm>
#include <cmath>

#include "learn/search/incumbent.hpp"

// The parameters are the thetas, and then the noise if it is fitted.
namespace mallownet {
namespace {

Model nudged(const Model& model, std::size_t parameter, double step) {
  std::vector<double> thetas = model.thetas();
  if (parameter == thetas.size()) return model.with_noise(model.noise() + step);
  thetas[parameter] += step;
  return model.with_thetas(thetas);
}

// By differences of exact gradients.
Matrix observed_information(const Gradients& gradients, const Model& model,
                            const std::vector<bool>& is_on_bound) {
  std::vector<double> values = model.thetas();
  values.push_back(model.noise());
  const std::vector<double> gradient = gradients.total(model).gradient;
  Matrix information(is_on_bound.size(), is_on_bound.size());
  for (int s = 0; s < information.rows(); ++s) {
    if (is_on_bound[s]) continue;
    const double step = 1e-5 * (values[s] + 1.0 / model.size());
    const std::vector<double> moved = gradients.total(nudged(model, s, step)).gradient;
    for (int t = 0; t < information.rows(); ++t) {
      information[s][t] += (gradient[t] - moved[t]) / (2 * step);
      information[t][s] += (gradient[t] - moved[t]) / (2 * step);
    }
  }
  return information;
}

}  // namespace

std::pair<Variances, ErrorSource> variances_of(const Incumbent& incumbent, bool fits_noise, double seconds) {
  constexpr std::size_t rows_for_a_parameter = 10;
  const Model& model = incumbent.best().model;
  std::vector<bool> is_on_bound;
  for (const double theta : model.thetas()) is_on_bound.push_back(theta == 0 || theta >= max_fitted_theta);
  if (fits_noise)
    is_on_bound.push_back(model.noise() <= least_fitted_noise || model.noise() >= most_fitted_noise);
  const auto inside = std::ranges::count(is_on_bound, false);
  const std::optional<Gradients> gradients = Gradients::plan(incumbent, incumbent.best(), seconds);
  if (!gradients) return {};

  Matrix information(is_on_bound.size(), is_on_bound.size());
  const bool is_cheap = gradients->seconds() * (inside + 1) < seconds;
  if (is_cheap) {
    information = observed_information(*gradients, model, is_on_bound);
  } else {
    if (incumbent.rows().size() < rows_for_a_parameter * inside) return {};
    const std::vector<Evaluation> rows = gradients->of_rows(model);
    for (std::size_t i = 0; i < rows.size(); ++i)
      add_outer_product(information, incumbent.rows().voters[i], rows[i].gradient);
  }
  const Matrix covariance = covariance_of(std::move(information), is_on_bound);
  Variances result;
  for (int t = 0; t + fits_noise < covariance.rows(); ++t) result.of_thetas.push_back(covariance[t][t]);
  if (fits_noise) result.of_noise = covariance.cells().back();
  return {result, is_cheap ? ErrorSource::curvature : ErrorSource::scores};
}

}  // namespace mallownet

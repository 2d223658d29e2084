#include "learn/search/parameters.hpp"

#include <algorithm>
#include <utility>

#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// The optimiser sees a parameter x as ln(x + offset), where the offset is about where x starts to tell.
struct Scale {
  double value;
  double offset;
  double lowest;
  double highest;

  bool is_on_bound() const { return value <= lowest || value >= highest; }
  double of(double x) const { return std::log(std::clamp(x, lowest, highest) + offset); }
  double back(double logarithm) const {
    if (logarithm == of(value)) return std::clamp(value, lowest, highest);  // Rounding must not move it.
    if (logarithm <= of(lowest)) return lowest;
    return logarithm >= of(highest) ? highest : std::max(std::exp(logarithm) - offset, lowest);
  }
};

std::vector<Scale> scales_of(const Mixture& mixture, bool fits_noise, double highest_theta) {
  constexpr double small_share = 0.02;  // As a weight or a noise.
  std::vector<Scale> scales;
  for (const Candidate& cluster : mixture.clusters)
    for (int t = 0; t < std::ssize(cluster.model.thetas()); ++t) {  // The theta of Mallows is node 0's.
      const Model::Node& node = cluster.model.node(t);
      scales.push_back({node.theta, 1.0 / (node.last + 1 - node.first), 0, highest_theta});
    }
  for (const Candidate& cluster : mixture.clusters)
    scales.push_back({cluster.weight, small_share, least_weight, 1});
  if (fits_noise) scales.push_back({mixture.noise(), small_share, least_fitted_noise, most_fitted_noise});
  return scales;
}

Mixture with_values(Mixture mixture, std::span<const double> values) {
  for (Candidate& cluster : mixture.clusters) {
    const std::size_t thetas = cluster.model.thetas().size();
    cluster.model = cluster.model.with_thetas(std::exchange(values, values.subspan(thetas)).first(thetas));
  }
  for (int k = 0; Candidate & cluster : mixture.clusters) {
    cluster.weight = values[k++];
    if (std::ssize(values) > mixture.size()) cluster.model = cluster.model.with_noise(values.back());
  }
  return mixture;
}

// Inverts by Goodnight's sweep operator, one parameter at a time. A parameter is not identified if the
// earlier ones leave it next to none of its own information, or if its standard error would dwarf the whole
// range of theta. It is then held fixed, and gets the variance 0.
std::vector<double> inverse_diagonal(Matrix a) {
  constexpr double next_to_none = 1e-3;
  const Matrix own = a;
  for (int k = 0; k < a.rows(); ++k) {
    const double pivot = std::exchange(a[k][k], 1);
    const bool is_identified = pivot > next_to_none * (std::abs(own[k][k]) + 1);
    for (double& cell : a[k]) cell = is_identified ? cell / pivot : 0;
    for (int i = 0; i < a.rows(); ++i)
      if (i != k) add_scaled(a[i], -std::exchange(a[i][k], 0), a[k]);
  }
  return transformed(all_items(a.rows()), [&](int k) { return a[k][k]; });
}

}  // namespace

bool tune(Mixture& mixture, const Criterion& criterion, const Clock& stage) {
  constexpr int most_evaluations = 200;
  constexpr double least_information = 1e-9;
  const std::vector<Scale> scales = scales_of(mixture, criterion.fits_noise, criterion.highest_theta);
  std::vector<Coordinate> coordinates;
  for (const Scale& scale : scales) {
    const double at = scale.of(scale.value);
    const double information = criterion.information[coordinates.size()] * std::exp(2 * at);
    coordinates.push_back(
        {at, scale.of(scale.lowest), scale.of(scale.highest), information + least_information});
  }
  mixture.log_likelihood = -HUGE_VAL;
  const auto function = [&](std::span<const double> point) {
    std::vector<double> values(point.size());
    std::ranges::transform(scales, point, values.begin(), &Scale::back);
    Mixture trial = with_values(mixture, values);
    const double total = sum_of(transformed(trial.clusters, &Candidate::weight));
    for (Candidate& cluster : trial.clusters) cluster.weight /= total;
    Evaluation found = criterion.evaluate(trial);
    found.gradient.resize(point.size());
    for (std::size_t p = 0; p < point.size(); ++p) found.gradient[p] *= std::exp(point[p]);
    for (double& slope :
         std::span(found.gradient).last(trial.size() + criterion.fits_noise).first(trial.size()))
      slope /= total;
    trial.log_likelihood = found.value;
    if (found.value > mixture.log_likelihood) mixture = std::move(trial);
    return found;
  };
  return ascend(coordinates, function, {criterion.tolerance, most_evaluations, stage});
}

Matrix observed_information(const Mixture& mixture, const Criterion& criterion) {
  constexpr double relative_step = 1e-4;
  const std::vector<Scale> scales = scales_of(mixture, criterion.fits_noise, max_fitted_theta);
  const std::vector<double> gradient = criterion.evaluate(mixture).gradient;
  Matrix information(scales.size(), scales.size());
  for (int s = 0; s < information.rows(); ++s) {
    if (scales[s].is_on_bound()) continue;
    std::vector<double> values = transformed(scales, &Scale::value);
    const double step = relative_step * (values[s] + scales[s].offset);
    values[s] += step;
    const std::vector<double> moved = criterion.evaluate(with_values(mixture, values)).gradient;
    for (int t = 0; t < information.rows(); ++t) {
      const double half = scales[t].is_on_bound() ? 0 : (gradient[t] - moved[t]) / (2 * step);
      information[s][t] += half;
      information[t][s] += half;
    }
  }
  return information;
}

// The Poisson total has the variance 1 / voters, and no share depends on it. So it comes off each weight's.
Variances variances_of(const Mixture& mixture, const Criterion& criterion, double voters) {
  std::vector<double> all = inverse_diagonal(observed_information(mixture, criterion));
  for (int p = 0; const Scale& scale : scales_of(mixture, criterion.fits_noise, max_fitted_theta))
    all[p++] += scale.is_on_bound() ? NAN : 0;
  const std::size_t first_weight = all.size() - criterion.fits_noise - mixture.size();
  for (std::size_t p = first_weight; const Candidate& cluster : mixture.clusters)
    all[p++] -= cluster.weight * cluster.weight / voters;
  return all;
}

}  // namespace mallownet

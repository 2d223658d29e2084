#include "learn/search/ascend.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "mallownet/fit.hpp"
#include "numeric/q_numbers.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

using Vector = std::vector<double>;

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// A step, and how much the gradients fell over it.
struct CurvaturePair {
  Vector step;
  Vector gradient_drop;
};

// The two-loop recursion (Nocedal 1980), over the coordinates that no bound holds.
Vector direction(std::span<const Coordinate> at, Vector way, std::deque<CurvaturePair> history) {
  for (std::size_t i = 0; i < at.size(); ++i) {
    if (way[i] > 0 ? at[i].value < at[i].high : at[i].value > at[i].low) continue;
    way[i] = 0;
    for (CurvaturePair& pair : history) pair.step[i] = pair.gradient_drop[i] = 0;
  }
  std::erase_if(history,
                [](const CurvaturePair& pair) { return !(inner(pair.step, pair.gradient_drop) > 1e-300); });
  Vector shares;
  for (const auto& [step, gradient_drop] : history) {
    shares.push_back(inner(step, way) / inner(step, gradient_drop));
    add_scaled(way, -shares.back(), gradient_drop);
  }
  double scale = 1;
  if (!history.empty()) {
    double norm = 0;
    for (std::size_t i = 0; i < at.size(); ++i)
      norm += std::pow(history[0].gradient_drop[i], 2) / at[i].information;
    scale = inner(history[0].step, history[0].gradient_drop) / norm;
  }
  for (std::size_t i = 0; i < at.size(); ++i) way[i] *= scale / at[i].information;
  for (std::size_t l = history.size(); l-- > 0;) {
    const auto& [step, gradient_drop] = history[l];
    add_scaled(way, shares[l] - inner(gradient_drop, way) / inner(step, gradient_drop), step);
  }
  for (double& length : way) length = std::clamp(length, -1.0, 1.0);
  return way;
}

// A parameter x as ln(x + offset), where the offset is about where it starts to tell.
struct Scale {
  double offset;
  double lowest;
  double highest;

  double of(double x) const { return std::log(std::clamp(x, lowest, highest) + offset); }
  double back(double value) const {
    if (value <= of(lowest) || value >= of(highest)) return value <= of(lowest) ? lowest : highest;
    return std::clamp(std::exp(value) - offset, lowest, highest);
  }
  Coordinate coordinate(double x, double information) const {
    return {of(x), of(lowest), of(highest), information * std::exp(2 * of(x)) + 1e-9};
  }
};

// The variance of each node's inversions, for every voter who names an item of its smaller side.
Vector guess_information(const Candidate& candidate, std::span<const double> mentions, double highest) {
  Vector named{0};
  for (const Item item : candidate.order) named.push_back(named.back() + mentions[item]);
  Vector information(candidate.model.thetas().size());
  for (int k = 0; k + 1 < candidate.model.size(); ++k) {
    const Model::Node& node = candidate.model.node(k);
    const int l = k + 1 - node.first;
    const int r = node.last - k;
    const double theta = std::min(node.theta, highest);
    const double step = 0.01 / (l + r);
    const double variance = (mean_inversions(l, r, theta) - mean_inversions(l, r, theta + step)) / step;
    const double left = (named[k + 1] - named[node.first]) / l;
    const double right = (named[node.last + 1] - named[k + 1]) / r;
    information[node.parameter] += variance * (r * left + l * right) / (l + r);
  }
  return information;
}

}  // namespace

Ascent ascend(std::span<Coordinate> coordinates,
              const std::function<Evaluation(std::span<const double>)>& function, StoppingRule stopping) {
  constexpr std::size_t history_size = 12;
  Vector point = transformed(coordinates, &Coordinate::value);
  Evaluation here = function(point);
  Ascent ascent{here.value};
  std::deque<CurvaturePair> history;
  Vector way = direction(coordinates, here.gradient, history);
  for (int failures = 0;;) {
    CurvaturePair pair{Vector(point.size()), here.gradient};
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = std::clamp(coordinates[i].value + way[i], coordinates[i].low, coordinates[i].high);
      pair.step[i] = point[i] - coordinates[i].value;
    }
    const double predicted_gain = inner(pair.step, here.gradient);
    // Before any pair the scale is a guess, and so is the predicted gain.
    if (!(predicted_gain > (history.empty() ? 0.1 : 1) * stopping.tolerance) || failures == 4) {
      ascent.converged = history.empty() || (predicted_gain >= 0 && failures == 0);
      if (ascent.converged) return ascent;
      history.clear();
      failures = 0;
      way = direction(coordinates, here.gradient, history);
      continue;
    }
    if (ascent.evaluations + 1 > stopping.evaluations) return ascent;
    ++ascent.evaluations;
    Evaluation there = function(point);
    if (!(there.value > here.value)) {  // Go back to the peak of the parabola.
      const double share = predicted_gain / (2 * (predicted_gain + here.value - there.value));
      for (double& length : way) length *= share > 0.1 ? share : 0.1;
      ++failures;
      continue;
    }
    for (std::size_t i = 0; i < point.size(); ++i) coordinates[i].value = point[i];
    add_scaled(pair.gradient_drop, -1, there.gradient);
    history.push_front(std::move(pair));
    if (history.size() > history_size) history.pop_back();
    here = std::move(there);
    ascent.value = here.value;
    failures = 0;
    way = direction(coordinates, here.gradient, history);
  }
}

Ascent ascend_thetas(Candidate& candidate, const std::function<Evaluation(const Candidate&)>& likelihood,
                     const Surrogate& surrogate, double highest, StoppingRule stopping) {
  const Vector information = guess_information(candidate, surrogate.mentions(), highest);
  std::vector<Scale> scales;
  std::vector<Coordinate> coordinates;
  for (int t = 0; t < std::ssize(information); ++t) {  // The only theta of Mallows is its root's, node 0.
    const Model::Node& node = candidate.model.node(t);
    scales.push_back({1.0 / (node.last + 1 - node.first), 0, highest});
    coordinates.push_back(scales.back().coordinate(node.theta, information[t]));
  }
  if (const double noise = candidate.model.noise(); surrogate.free_reports() > 0) {
    scales.push_back({0.02, least_fitted_noise, most_fitted_noise});
    coordinates.push_back(scales.back().coordinate(noise, surrogate.free_reports() / (noise + 0.02) / 2));
  }
  Candidate trial = candidate;
  bool is_first = true;
  const auto function = [&](std::span<const double> point) {
    Vector thetas;
    for (std::size_t t = 0; t < information.size(); ++t) thetas.push_back(scales[t].back(point[t]));
    trial.model = trial.model.with_thetas(thetas);
    if (point.size() > thetas.size()) trial.model = trial.model.with_noise(scales.back().back(point.back()));
    Evaluation evaluation = likelihood(trial);
    evaluation.gradient.resize(point.size());
    trial.log_likelihood = evaluation.value;
    if (std::exchange(is_first, false) || evaluation.value > candidate.log_likelihood) candidate = trial;
    for (std::size_t t = 0; t < point.size(); ++t) evaluation.gradient[t] *= std::exp(point[t]);
    return evaluation;
  };
  return ascend(coordinates, function, stopping);
}

}  // namespace mallownet

#include "learn/search/ascend.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

using Vector = std::vector<double>;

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

}  // namespace

bool ascend(std::span<Coordinate> coordinates,
            const std::function<Evaluation(std::span<const double>)>& function, StoppingRule stopping) {
  constexpr std::size_t history_size = 12;
  constexpr int most_failures = 4;        // After so many in a row, the history misleads.
  constexpr double shortest_retry = 0.1;  // As a share of the step that failed.
  constexpr double trust_in_guess = 0.3;  // Before any history, the predicted gain is only a guess.
  Vector point = transformed(coordinates, &Coordinate::value);
  double left_before = stopping.clock.left();
  Evaluation here = function(point);
  std::deque<CurvaturePair> history;
  Vector way = direction(coordinates, here.gradient, history);
  for (int failures = 0;;) {
    CurvaturePair pair{Vector(point.size()), here.gradient};
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = std::clamp(coordinates[i].value + way[i], coordinates[i].low, coordinates[i].high);
      pair.step[i] = point[i] - coordinates[i].value;
    }
    const double predicted_gain = inner(pair.step, here.gradient);
    if (!(predicted_gain > (history.empty() ? trust_in_guess : 1) * stopping.tolerance) ||
        failures == most_failures) {
      if (history.empty() || (predicted_gain >= 0 && failures == 0)) return true;
      history.clear();
    } else {
      const double left = stopping.clock.left();
      if (--stopping.evaluations < 1 || left <= std::exchange(left_before, left) - left) return false;
      Evaluation there = function(point);
      if (!(there.value > here.value)) {  // Go back to the peak of the parabola.
        const double share = predicted_gain / (2 * (predicted_gain + here.value - there.value));
        for (double& length : way) length *= std::max(shortest_retry, share);
        ++failures;
        continue;
      }
      for (std::size_t i = 0; i < point.size(); ++i) coordinates[i].value = point[i];
      add_scaled(pair.gradient_drop, -1, there.gradient);
      history.push_front(std::move(pair));
      if (history.size() > history_size) history.pop_back();
      here = std::move(there);
    }
    failures = 0;
    way = direction(coordinates, here.gradient, history);
  }
}

}  // namespace mallownet

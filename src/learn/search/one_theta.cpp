#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "learn/search/incumbent.hpp"
#include "learn/search/times.hpp"

namespace mallownet {
namespace {

using Point = std::pair<double, double>;  // Theta, and the log-likelihood.

Candidate with_theta(const Candidate& candidate, double theta) {
  return {candidate.order, candidate.model.with_thetas(std::vector{theta})};
}

double slope_between(Point a, Point b) { return (b.second - a.second) / (b.first - a.first); }

// Minus the second derivative of the parabola through three points.
double curvature_of(Point a, Point b, Point c) {
  return 2 * (slope_between(a, b) - slope_between(b, c)) / (c.first - a.first);
}

// A step this long is not absurd.
double trusted_step(const Candidate& candidate) {
  return candidate.model.node(0).theta / 2 + 1.0 / candidate.model.size();
}

// Successive parabolas through the best point and its neighbours.
class PeakSearch {
 public:
  PeakSearch(Incumbent& incumbent, double information)
      : incumbent_(incumbent),
        information_(information),
        values_{{theta(), incumbent.best().log_likelihood}} {}

  double run(double tolerance) {
    constexpr std::size_t most_points = 60;
    const double first_step = std::min(0.5 / std::sqrt(information_), trusted_step(incumbent_.best()) / 4);
    visit(theta() > first_step ? theta() - first_step : theta() + first_step);
    while (values_.size() < most_points) {
      const std::vector<Point> near = around_best();
      if (const double curvature = near.size() < 3 ? 0 : curvature_of(near[0], near[1], near[2]);
          curvature > 0)
        information_ = curvature;
      const double slope =
          slope_between(near[0], near[1]) + information_ * ((near[0].first + near[1].first) / 2 - theta());
      const double reach = trusted_step(incumbent_.best());
      double next = theta() + std::clamp(slope / information_, -reach, reach);
      next = std::clamp(next, 0.0, max_fitted_theta);
      const double gap = near[1].first - near[0].first;
      if (near.size() < 3) {  // The third point gives the curvature, so it keeps its distance.
        if (std::min(std::abs(next - near[0].first), std::abs(next - near[1].first)) < gap / 20)
          next = near[0].first + gap / 2;
      } else if (slope * (next - theta()) / 2 < tolerance) {
        break;
      }
      if (values_.contains(next)) next = (next + theta()) / 2;
      if (values_.contains(next)) break;
      visit(next);
    }
    return information_;
  }

  // From two more points, close to the peak.
  double precise_information() {
    const Point peak{theta(), incumbent_.best().log_likelihood};
    const double step = std::min(theta(), trusted_step(incumbent_.best()) / 500);
    return curvature_of(at(peak.first - step).first, peak, at(peak.first + step).first);
  }

 private:
  double theta() const { return incumbent_.best().model.node(0).theta; }

  // Its plans are those of the best model, so it is in reach unless the range of its numbers is not.
  std::pair<Point, std::optional<RowScores>> at(double where) const {
    std::optional<RowScores> scores = incumbent_.score(with_theta(incumbent_.best(), where), HUGE_VAL);
    const Point point{where, scores ? scores->log_likelihood : 2 * incumbent_.best().log_likelihood - 1};
    return {point, std::move(scores)};
  }

  void visit(double where) {
    auto [point, scores] = at(where);
    values_.insert(point);
    if (scores) incumbent_.offer(with_theta(incumbent_.best(), where), std::move(*scores));
  }

  std::vector<Point> around_best() const {
    const std::ptrdiff_t count = std::min<std::ptrdiff_t>(3, std::ssize(values_));
    const std::ptrdiff_t best = std::distance(values_.begin(), values_.find(theta()));
    const auto first =
        std::next(values_.begin(), std::clamp<std::ptrdiff_t>(best - 1, 0, std::ssize(values_) - count));
    return {first, std::next(first, count)};
  }

  Incumbent& incumbent_;
  double information_;
  std::map<double, double> values_;
};

}  // namespace

double guess_information(const Surrogate& surrogate, const Candidate& candidate) {
  const int cells = surrogate.cells_for(candidate.model);
  const double theta = candidate.model.node(0).theta;
  const double step = trusted_step(candidate) / 20;
  const double gradient_drop =
      evaluate_surrogate(surrogate, candidate, cells).gradient[0] -
      evaluate_surrogate(surrogate, with_theta(candidate, theta + step), cells).gradient[0];
  return std::max(gradient_drop / step, 1e-9);
}

double finish_theta(Incumbent& incumbent, double information, bool is_precise) {
  PeakSearch search(incumbent, information);
  information = search.run(is_precise ? 1e-8 : 0.02);
  settle_on_bounds(incumbent, HUGE_VAL);
  const double theta = incumbent.best().model.node(0).theta;
  return is_precise && theta > 0 && theta < max_fitted_theta ? search.precise_information() : information;
}

std::optional<double> Bracket::information(double between, const RowScores& scores) const {
  if (std::abs(between - theta) > 0.7 * reach) return std::nullopt;
  const double curvature =
      curvature_of({theta - reach, below.log_likelihood}, {between, scores.log_likelihood},
                   {theta + reach, above.log_likelihood});
  const double noise = std::hypot(below.standard_error, above.standard_error, 2 * scores.standard_error);
  return curvature * (reach * reach - std::pow(between - theta, 2)) > 10 * noise ? std::optional(curvature)
                                                                                 : std::nullopt;
}

Bracket bracket_theta(const Incumbent& incumbent, Candidate& candidate, double information,
                      EstimateOptions rough) {
  constexpr int most_rounds = 8;
  const std::vector<Item> places = places_in(candidate.order);
  const Resources resources = incumbent.budget().share(0);
  const auto estimate = [&](double theta) {
    return RowPlan(with_theta(candidate, theta).model, places, incumbent.rows(), rough, resources)
        .solve(resources);
  };
  for (int round = 1;; ++round) {
    const double trusted = trusted_step(candidate);
    Bracket bracket{0, std::min(3 / std::sqrt(information), trusted / 3)};
    bracket.theta = std::max(candidate.model.node(0).theta, bracket.reach);
    bracket.below = estimate(bracket.theta - bracket.reach);
    bracket.above = estimate(bracket.theta + bracket.reach);
    const double slope = (bracket.above.log_likelihood - bracket.below.log_likelihood) / (2 * bracket.reach);
    const double step = std::clamp(slope / information, -trusted, trusted);
    const double theta = std::clamp(bracket.theta + step, 0.0, max_fitted_theta);
    candidate = with_theta(candidate, theta);
    if (std::abs(theta - bracket.theta) <= bracket.reach || round == most_rounds) return bracket;
  }
}

}  // namespace mallownet

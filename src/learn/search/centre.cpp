#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/methods.hpp"
#include "learn/search/residuals.hpp"
#include "learn/search/surrogate_search.hpp"
#include "learn/search/times.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr double steepest = 4;  // Past this theta the surrogate is no guide.

// What each item would gain at each place if it moved alone. A belief divided by its density is what the rest
// of the row says of the item's time, so one product gives the row's probability with the item elsewhere.
// That is smooth in the place, so it is taken at knots and interpolated.
class PlaceGains {
 public:
  PlaceGains(const Candidate& current, const Matrix& densities)
      : densities_(densities),
        places_(places_in(current.order)),
        spacing_(static_cast<int>(
            std::clamp(0.25 / (current.model.node(0).theta + 1e-9), 1.0, densities.rows() / 8.0 + 1))),
        gains_(densities.rows(), (densities.rows() - 1) / spacing_ + 4),
        said_(densities.columns()) {
    const double theta = current.model.node(0).theta;
    std::vector<double> costs(gains_.columns());
    for (int knot = 0; knot < gains_.columns(); ++knot) costs[knot] = theta * ((knot - 1) * spacing_ + 0.5);
    at_knots_ = LogisticTimes(densities.rows(), theta, densities.columns()).densities(costs);
  }

  void add(const RowGraph& graph, double voters, const Beliefs& beliefs) {
    vectorised([&] {
      for (std::size_t i = 0; i < graph.items.size(); ++i) {
        const Item item = graph.items[i];
        for (std::size_t g = 0; g < said_.size(); ++g) said_[g] = beliefs.times[i][g] / densities_[item][g];
        for (int knot = first_knot(item); knot <= last_knot(item); ++knot)
          gains_[item][knot] += voters * std::log(dot(said_, at_knots_[knot]));
      }
    });
  }

  // A row for each item and a column for each place. Places out of reach are far below any other.
  Matrix table() const {
    Matrix result(gains_.rows(), gains_.rows());
    std::ranges::fill(result.cells(), -1e100);
    for (Item item = 0; item < result.rows(); ++item) {
      const int end = std::min((last_knot(item) - 2) * spacing_, result.columns());
      for (int place = first_knot(item) * spacing_; place < end; ++place) {
        const auto y = gains_[item].subspan(place / spacing_);
        const double t = static_cast<double>(place % spacing_) / spacing_;
        result[item][place] = (t * (t - 1) * ((t + 1) * y[3] - (t - 2) * y[0]) +
                               3 * (t + 1) * (t - 2) * ((t - 1) * y[1] - t * y[2])) /
                              6;
      }
    }
    return result;
  }

 private:
  static constexpr int reach = 16;
  int first_knot(Item item) const { return std::max(places_[item] / spacing_ - reach, 0); }
  int last_knot(Item item) const {
    return std::min(places_[item] / spacing_ + 3 + reach, gains_.columns() - 1);
  }

  const Matrix& densities_;
  std::vector<Item> places_;
  int spacing_;  // Knot j is at the place (j - 1) * spacing.
  Matrix gains_;
  Matrix at_knots_;
  std::vector<double> said_;
};

// A guess at the exact likelihood of nearby orders: the sum of the items' gains at their places, and of what
// the pairs that change sides are worth beyond that.
class NearbyOrders {
 public:
  NearbyOrders(Matrix gains, const Matrix& residuals, double theta, double least_gain)
      : gains_(std::move(gains)), residuals_(residuals), price_(2 * theta), least_gain_(least_gain) {}

  // Moves each of `movers` to its best place until none gains.
  void descend(Ranking& order, std::span<const Item> movers) {
    constexpr int most_sweeps = 12;
    nudges_.resize(order.size());
    places_.resize(order.size());
    refresh(order, 0, gains_.rows() - 1);
    bool moved = true;
    for (int sweep = 0; sweep < most_sweeps && std::exchange(moved, false); ++sweep)
      for (const Item item : movers) {
        const int from = places_[item];
        const int to = best_place(order, from);
        if (to == from) continue;
        move_item(order, from, to);
        refresh(order, std::min(from, to), std::max(from, to));
        moved = true;
      }
  }

 private:
  int best_place(const Ranking& order, int from) const {
    const std::span<const double> gains = gains_[order[from]];
    const std::span<const double> residuals = residuals_[order[from]];
    int best = from;
    double most = gains[from] + least_gain_;
    for (const int step : {-1, +1}) {
      double passed = 0;
      for (int to = from + step; to >= 0 && to < gains_.rows() && gains[to] > -1e99; to += step) {
        passed += nudges_[to][step < 0] - step * price_ * residuals[order[to]];
        if (gains[to] + passed <= most) continue;
        most = gains[to] + passed;
        best = to;
      }
    }
    return best;
  }

  void refresh(const Ranking& order, int first, int last) {
    for (int place = first; place <= last; ++place) {
      const std::span<const double> gains = gains_[order[place]];
      places_[order[place]] = place;
      nudges_[place] = {gains[std::max(place - 1, 0)] - gains[place],
                        gains[std::min(place + 1, gains_.rows() - 1)] - gains[place]};
    }
  }

  Matrix gains_;
  const Matrix& residuals_;
  double price_;
  double least_gain_;
  std::vector<std::array<double, 2>> nudges_;  // What the item at a place gains one place earlier, and later.
  std::vector<int> places_;
};

// The residuals in favour of the pairs that `after` turns round.
double turned(const Matrix& residuals, const Ranking& before, const Ranking& after) {
  const std::vector<Item> places = places_in(before);
  double sum = 0;
  for (auto a = after.begin(); a != after.end(); ++a)
    for (auto b = a + 1; b != after.end(); ++b) sum += places[*a] > places[*b] ? residuals[*a][*b] : 0;
  return sum;
}

// Gives each item a cost of its own, fits those, and sorts by them. The surrogate is concave in the costs, so
// this forgets where it started.
void sort_by_free_costs(const Surrogate& surrogate, Candidate& current) {
  const int m = surrogate.items();
  const double theta = current.model.node(0).theta;
  const LogisticTimes grid(m, theta, surrogate.cells_for(current.model));
  const double middle = theta * m / 2;
  const double ridge = surrogate.unit() / (1 + middle * middle);  // It holds an item that only wins.
  std::vector<Coordinate> costs;
  for (const double cost : costs_of(current.order, theta))
    costs.push_back({cost, -HUGE_VAL, HUGE_VAL, surrogate.mentions()[costs.size()] / 4 + ridge});
  const auto likelihood = [&](std::span<const double> point) {
    const Pass pass = surrogate.pass(grid.densities(point), current.model.noise());
    Evaluation evaluation{pass.log_likelihood, grid.gradient(point, pass.times)};
    for (Item item = 0; item < m; ++item) {
      evaluation.value -= ridge * std::pow(point[item] - middle, 2) / 2;
      evaluation.gradient[item] -= ridge * (point[item] - middle);
    }
    return evaluation;
  };
  ascend(costs, likelihood, {1e-3 * m * surrogate.unit(), 40});
  std::ranges::stable_sort(current.order, {}, [&](Item item) { return costs[item].value; });
}

}  // namespace

Candidate first_guess(const Matrix& beats, const FitOptions& options) {
  const int m = beats.rows();
  const Ranking& reference = options.reference;
  Ranking order = reference.empty() ? borda_order(beats) : reference;
  const double inverted = inversions_by_theta(Model::mallows(m, 0), order, beats).front();
  const double share = (inverted + 1) / (sum_of(beats.cells()) + 2);
  const double theta = Objective({1, Matrix(m, m)}).fit_mallows(share * m * (m - 1) / 2).theta;
  return {std::move(order),
          Model::mallows(m, std::clamp(theta, 1.0 / m, steepest)).with_noise(first_noise(options))};
}

Ascent fit_surrogate_thetas(const Surrogate& surrogate, Candidate& current, StoppingRule stopping) {
  const int cells = surrogate.cells_for(current.model);
  return ascend_thetas(
      current, [&](const Candidate& trial) { return evaluate_surrogate(surrogate, trial, cells); }, surrogate,
      steepest, stopping);
}

// Items that move at once can spoil each other's gains. If they do, fewer may move.
double move_items(const Surrogate& surrogate, Candidate& current, Random& random) {
  const int m = surrogate.items();
  const int cells = surrogate.cells_for(current.model);
  const Matrix densities = densities_of(current, cells);
  PlaceGains gains(current, densities);
  PairResiduals residuals(densities);
  const auto visit = [&](const RowGraph& graph, double voters, const Beliefs& beliefs) {
    gains.add(graph, voters, beliefs);
    residuals.add(graph, voters, beliefs);
  };
  current.log_likelihood = surrogate.pass(densities, current.model.noise(), visit).log_likelihood;
  const double theta = current.model.node(0).theta;
  NearbyOrders nearby(gains.table(), residuals.of_pairs(), theta, 1e-5 * surrogate.unit());
  Ranking movers = all_items(m);
  for (int count = m; count > m / 30; count /= 3) {
    for (int i = 0; i < count; ++i) std::swap(movers[i], movers[i + random.below(m - i)]);
    Candidate trial = current;
    nearby.descend(trial.order, std::span(movers).first(count));
    if (trial.order == current.order) break;
    const Matrix moved = densities_of(trial, cells);
    PairResiduals then(moved);
    trial.log_likelihood =
        surrogate.pass(moved, current.model.noise(), std::bind_front(&PairResiduals::add, &then))
            .log_likelihood;
    // The mean of the residuals before and after, so that the way back would lose what this gains.
    const double gain = trial.log_likelihood - current.log_likelihood +
                        theta * (turned(residuals.of_pairs(), current.order, trial.order) +
                                 turned(then.of_pairs(), current.order, trial.order));
    if (gain <= 0) continue;
    current = std::move(trial);
    return gain;
  }
  return 0;
}

void search_centre(const Surrogate& surrogate, Candidate& current, bool keeps_order, std::uint64_t seed) {
  constexpr int most_rounds = 30;
  const StoppingRule stopping{1e-2 * surrogate.unit(), 20};
  fit_surrogate_thetas(surrogate, current, stopping);
  if (keeps_order) return;
  // At theta 0 no move gains, however good.
  const double theta = std::max(current.model.node(0).theta, 1.0 / surrogate.items());
  current.model = current.model.with_thetas(std::vector{theta});
  sort_by_free_costs(surrogate, current);
  Random random(seed);
  double gain = HUGE_VAL;
  for (int round = 0; round < most_rounds && gain > stopping.tolerance; ++round) {
    fit_surrogate_thetas(surrogate, current, stopping);
    gain = move_items(surrogate, current, random);
  }
}

}  // namespace mallownet

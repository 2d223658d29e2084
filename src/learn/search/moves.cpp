#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/search/residuals.hpp"
#include "learn/search/surrogate.hpp"
#include "learn/search/times.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"

// The surrogate's step in the order of a Mallows model.
namespace mallownet {
namespace {

constexpr double out_of_reach = -1e100;  // The gain at a place that was not priced.

// What each item would gain at each place if it moved alone. A belief divided by its density is what the rest
// of the row says of the item's time, so one product gives the row's probability with the item elsewhere.
// That is smooth in the place, so it is taken at knots and interpolated.
class PlaceGains {
 public:
  PlaceGains(const Candidate& current, const Matrix& densities)
      : densities_(densities),
        places_(places_in(current.order)),
        spacing_(static_cast<int>(
            std::clamp(knot_gap / current.model.node(0).theta, 1.0, densities.rows() / fewest_knots + 1))),
        gains_(densities.rows(), (densities.rows() - 1) / spacing_ + 4),
        said_(densities.columns()) {
    const auto place_of = [&](int knot) { return (knot - 1) * spacing_; };
    at_knots_ = mallows_densities(current.model, transformed(all_items(gains_.columns()), place_of),
                                  densities.columns());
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

  // A row for each item and a column for each place, by cubics through four knots.
  Matrix table() const {
    Matrix result(gains_.rows(), gains_.rows());
    std::ranges::fill(result.cells(), out_of_reach);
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
  static constexpr double knot_gap = 0.25;  // In theta times place, where a density is about 4 wide.
  static constexpr double fewest_knots = 8;
  static constexpr int reach = 16;  // In knots. An item that belongs further off gets there in a few rounds.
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
  NearbyOrders(Matrix gains, const Matrix& residuals, double theta)
      : gains_(std::move(gains)), residuals_(residuals), price_(2 * theta) {}

  // Moves each item to its best place until none gains. None goes further than `reach` from where it was.
  void descend(Ranking& order, int reach) {
    constexpr int most_sweeps = 12;
    nudges_.resize(order.size());
    places_.resize(order.size());
    refresh(order, 0, gains_.rows() - 1);
    const std::vector<int> starts = places_;
    bool moved = true;
    for (int sweep = 0; sweep < most_sweeps && std::exchange(moved, false); ++sweep)
      for (Item item = 0; item < gains_.rows(); ++item) {
        const int from = places_[item];
        const int to = best_place(order, from, starts[item], reach);
        if (to == from) continue;
        move_item(order, from, to);
        refresh(order, std::min(from, to), std::max(from, to));
        moved = true;
      }
  }

 private:
  int best_place(const Ranking& order, int from, int start, int reach) const {
    const std::span<const double> gains = gains_[order[from]];
    const std::span<const double> residuals = residuals_[order[from]];
    constexpr double least_gain = 1e-5;  // Above rounding.
    int best = from;
    double most = gains[from] + least_gain;
    for (const int step : {-1, +1}) {
      double passed = 0;
      for (int to = from + step; to >= 0 && to < gains_.rows() && gains[to] > out_of_reach; to += step) {
        passed += nudges_[to][step < 0] - step * price_ * residuals[order[to]];
        if (gains[to] + passed <= most || std::abs(to - start) > reach) continue;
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

}  // namespace

double Surrogate::move_seconds(Voters voters) const {
  constexpr double tables = 4;
  constexpr double pair_seconds = 150e-9;
  constexpr double passes = 4;  // Beyond the passes themselves, which count their own time.
  const double pairs = std::pow(data_.items(), 2);
  if (tables * sizeof(double) * pairs > clock_.guard().limit().memory_bytes) return HUGE_VAL;
  return passes * pass_seconds(voters) + pair_seconds * pairs;
}

double Surrogate::move_items(Mixture& mixture, Voters voters, const Clock& stage) {
  if (mixture.family() != Family::mallows || !options_.reference.empty()) return 0;
  return improve_each(mixture, voters, [&](Candidate& cluster, Voters members) {
    return move_seconds(members) < stage.left() ? move_cluster(cluster, members) : 0;
  });
}

// The gains are those of each item alone, so they can mislead when all move at once, and most of all for long
// moves. A step that loses is therefore tried again with a shorter reach, as in a trust region method.
double Surrogate::move_cluster(Candidate& cluster, Voters voters) {
  clock_.spend(move_seconds(voters));
  const int m = data_.items();
  const auto total = [&](const Pass& found) {
    return std::inner_product(voters.begin(), voters.end(), found.rows.begin(), 0.0);
  };
  const Densities densities(cluster, cells_);
  PlaceGains gains(cluster, densities.table());
  PairResiduals residuals(densities.table());
  const auto visit = [&](const RowGraph& graph, double count, const Beliefs& beliefs) {
    gains.add(graph, count, beliefs);
    residuals.add(graph, count, beliefs);
  };
  const double before = total(pass(densities.table(), cluster.model.noise(), voters, visit));
  const double theta = cluster.model.node(0).theta;
  NearbyOrders nearby(gains.table(), residuals.of_pairs(), theta);
  for (int reach = m; reach > 0; reach = (reach + 1) / 3) {
    Candidate trial = cluster;
    nearby.descend(trial.order, reach);
    if (trial.order == cluster.order) break;
    const Densities moved(trial, cells_);
    PairResiduals then(moved.table());
    const double after = total(
        pass(moved.table(), cluster.model.noise(), voters, std::bind_front(&PairResiduals::add, &then)));
    // The mean of the residuals before and after, so that the way back would lose what this gains.
    const double gain = after - before +
                        theta * (turned(residuals.of_pairs(), cluster.order, trial.order) +
                                 turned(then.of_pairs(), cluster.order, trial.order));
    if (gain <= 0) continue;
    cluster = std::move(trial);
    return gain;
  }
  return 0;
}

}  // namespace mallownet

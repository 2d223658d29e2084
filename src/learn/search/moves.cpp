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

// The log-likelihood of each item's rows if that item alone moved to another place. An item's belief, divided
// by its density, is what the rest of the row says about its time. The product of that with the density of
// another place is the factor by which the row's probability would change. It is smooth in the place, so it
// is computed only at evenly spaced knots, and interpolated between them.
class PlaceGains {
 public:
  PlaceGains(const Candidate& current, const Matrix& densities)
      : order_(current.order),
        densities_(densities),
        places_(places_in(order_)),
        last_(int_size(order_) - 1),
        spacing_(static_cast<int>(
            std::clamp(knot_gap / current.model.node(0).theta, 1.0, last_ / fewest_knots + 1))),
        gains_(order_.size(), last_ / spacing_ + 2),
        said_(densities.columns()) {}

  void add(const RowGraph& graph, double voters, const Beliefs& beliefs) {
    vectorised([&] {
      for (std::size_t i = 0; i < graph.items.size(); ++i) {
        const Item item = graph.items[i];
        for (std::size_t g = 0; g < said_.size(); ++g) said_[g] = beliefs.times[i][g] / densities_[item][g];
        const auto [first, last] = knots_near(item);
        for (int knot = first; knot <= last; ++knot)
          gains_[item][knot] += voters * std::log(dot(said_, densities_[order_[place_of(knot)]]));
      }
    });
  }

  // No item has gains at more places than this to either side.
  int farthest() const { return std::min(reach * spacing_, last_); }

  // Returns slope(item, place): what the item gains by going from that place to the next. Two adjacent knots
  // give the slope midway between them, and other slopes are interpolated. It is NaN beyond the item's knots.
  // The table has a column for each item, since a move reads many items at one place.
  auto slopes() const {
    const int count = (last_ + spacing_ - 1) / spacing_;
    Matrix table(count + 1, order_.size());
    std::ranges::fill(table.cells().first(count * order_.size()), NAN);
    for (const Item item : order_)
      for (auto [knot, last] = knots_near(item); knot < std::min(last, count); ++knot)
        table[knot][item] =
            (gains_[item][knot + 1] - gains_[item][knot]) / (place_of(knot + 1) - place_of(knot));
    return [table = std::move(table), per_place = 1.0 / spacing_, count](Item item, int place) {
      const double at = std::clamp((place + 0.5) * per_place - 0.5, 0.0, count - 1.0);
      const auto below = static_cast<int>(at);
      return table[below][item] + (at - below) * (table[below + 1][item] - table[below][item]);
    };
  }

 private:
  static constexpr double knot_gap = 0.25;  // In theta times place, where a density is about 4 wide.
  static constexpr double fewest_knots = 8;
  static constexpr int reach = 16;  // In knots. An item that belongs further off gets there in a few rounds.

  int place_of(int knot) const { return std::min(knot * spacing_, last_); }
  std::pair<int, int> knots_near(Item item) const {
    const int own = places_[item] / spacing_;
    return {std::max(own - reach, 0), std::min(own + reach, gains_.columns() - 1)};
  }

  const Ranking& order_;
  const Matrix& densities_;
  std::vector<Item> places_;
  int last_;
  int spacing_;
  Matrix gains_;
  std::vector<double> said_;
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
  constexpr double pair_seconds = 40e-9;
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
  constexpr int most_sweeps = 3;       // After so many, fresh gains are worth more than another sweep.
  constexpr double least_gain = 1e-5;  // It is above rounding.
  clock_.spend(move_seconds(voters));
  const Densities densities(cluster, cells_);
  PlaceGains gains(cluster, densities.table());
  PairResiduals residuals(densities.table());
  const auto visit = [&](const RowGraph& graph, double count, const Beliefs& beliefs) {
    gains.add(graph, count, beliefs);
    residuals.add(graph, count, beliefs);
  };
  const double before = inner(voters, pass(densities.table(), cluster.model.noise(), voters, visit).rows);
  const double theta = cluster.model.node(0).theta;
  const auto slope = gains.slopes();
  const std::vector<Item> starts = places_in(cluster.order);
  for (int reach = gains.farthest(); reach > 0; reach = (reach + 1) / 3) {
    Candidate trial = cluster;
    // This guesses at the exact likelihood. It adds what the two items gain at their new places, and what
    // their own order is worth beyond that.
    const auto gain_of_passing = [&](Item item, int place, int step) {
      if (std::abs(place - starts[item]) > reach) return -HUGE_VAL;
      const Item other = trial.order[place];
      const int upper = std::min(place, place - step);
      return step *
             (slope(item, upper) - slope(other, upper) - 2 * theta * residuals.of_pairs()[item][other]);
    };
    for (int sweep = 0; sweep < most_sweeps; ++sweep)
      if (!move_each_item(trial.order, reach, least_gain, gain_of_passing)) break;
    if (trial.order == cluster.order) break;
    const Densities moved(trial, cells_);
    PairResiduals then(moved.table());
    const double after = inner(
        voters,
        pass(moved.table(), cluster.model.noise(), voters, std::bind_front(&PairResiduals::add, &then)).rows);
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

#include "learn/search/bradley_terry.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/search/surrogate.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {

// The pairs of one ranking are not independent. An item that is compared with d others there says about as
// much as it would in 3 d / (d + 2) separate games, so the pairs are weighed down to that.
Evaluation BradleyTerry::pass(std::span<const double> strengths, Voters voters,
                              std::span<double> logs) const {
  constexpr double pair_seconds = 25e-9;
  constexpr double item_seconds = 100e-9;  // It covers the optimiser's step too.
  const std::vector<double> odds = transformed(strengths, [](double strength) { return std::exp(strength); });
  Evaluation result{0, std::vector<double>(odds.size())};
  double pairs = 0;
  for (std::size_t i = 0; i < voters.size(); ++i) {
    const RowGraph& graph = data_->graphs[i];
    if (voters[i] == 0 || graph.pairs == 0) continue;
    pairs += graph.pairs;
    const double weight = 3 / (2 * graph.pairs / graph.items.size() + 2);
    double sum = 0;
    const auto play = [&](Item winner, Item loser, double games) {
      const double chance = odds[winner] / (odds[winner] + odds[loser]);
      sum += games * std::log(chance);
      result.gradient[winner] += voters[i] * games * (1 - chance);
      result.gradient[loser] -= voters[i] * games * (1 - chance);
    };
    for (std::size_t a = 0; a < graph.losers.size(); ++a)
      for_each_bit(graph.losers[a], [&](int b) { play(graph.items[a], graph.items[b], weight); });
    for (const auto& [a, b, reports] : graph.links)
      if (reports > 0) play(graph.items[a], graph.items[b], weight * reports);
    result.value += voters[i] * sum;
    if (!logs.empty()) logs[i] = sum;
  }
  clock_.spend(pair_seconds * pairs + item_seconds * odds.size());
  return result;
}

void BradleyTerry::fit(Voters voters, double ridge, const Clock& stage, int evaluations) {
  constexpr double strongest = 300;          // Its exponential is still finite.
  constexpr double game_information = 0.25;  // An even game has this much.
  constexpr double tolerance_for_item = 1e-4;
  const double all = sum_of(voters);
  std::vector<Coordinate> coordinates;
  coordinates.reserve(strengths_.size());
  for (Item item = 0; item < data_->items(); ++item)
    coordinates.push_back(
        {strengths_[item], -strongest, strongest, game_information * all * data_->named[item] + ridge});
  const auto penalised = [&](std::span<const double> point) {
    Evaluation found = pass(point, voters);
    found.value -= ridge * std::inner_product(point.begin(), point.end(), point.begin(), 0.0) / 2;
    add_scaled(found.gradient, -ridge, point);
    return found;
  };
  ascend(coordinates, penalised, {tolerance_for_item * data_->items(), evaluations, stage});
  strengths_ = transformed(coordinates, &Coordinate::value);
}

// Under Mallows, items that are d places apart have log odds of about theta d / 1.5, and the places of m
// items have the deviation m / sqrt(12).
Candidate BradleyTerry::as_mallows(double noise) const {
  const int m = data_->items();
  Ranking order = all_items(m);
  std::ranges::stable_sort(order, std::greater(), [&](Item item) { return strengths_[item]; });
  const double squares = std::inner_product(strengths_.begin(), strengths_.end(), strengths_.begin(), 0.0);
  const double theta = 1.5 * std::sqrt(12 * squares / m) / m;
  return {order, Model::mallows(m, std::min(theta, Surrogate::steepest / 2)).with_noise(noise)};
}

Mixture BradleyTerry::latent_classes(const TrainingData& data, Voters voters, const FitOptions& options,
                                     Random& random, const Clock& stage) {
  constexpr int most_steps = 50;
  constexpr int evaluations_in_step = 3;
  constexpr double tolerance_for_voter = 1e-4;
  constexpr double ridge = 0.3;  // It keeps a small class from collapsing onto a few voters.
  const double all = sum_of(voters);
  std::vector classes(options.clusters, BradleyTerry(data, stage));
  Mixture mixture{std::vector(classes.size(), classes[0].as_mallows(0)), -HUGE_VAL};
  for (BradleyTerry& own : classes)
    for (double& strength : own.strengths_) strength = random.normal();
  double gain = HUGE_VAL;
  for (int step = 0; step < most_steps && gain > tolerance_for_voter * all && stage.left() > 0; ++step) {
    std::vector members(classes.size(), std::vector<double>(voters.size()));
    for (int k = 0; k < mixture.size(); ++k) classes[k].pass(classes[k].strengths_, voters, members[k]);
    const double before = std::exchange(mixture.log_likelihood, sum_of(to_members(members, mixture, voters)));
    gain = step == 1 ? HUGE_VAL : mixture.log_likelihood - before;
    for (int k = 0; k < mixture.size(); ++k) {
      classes[k].fit(members[k], ridge, stage, evaluations_in_step);
      mixture.clusters[k] = classes[k].as_mallows(first_noise(options));
      mixture.clusters[k].weight = std::max(sum_of(members[k]) / all, least_weight);
    }
  }
  return mixture;
}

}  // namespace mallownet

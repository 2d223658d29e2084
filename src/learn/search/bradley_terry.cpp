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
Evaluation pairs_likelihood(const TrainingData& data, Voters voters, std::span<const double> strengths,
                            const Clock& clock) {
  constexpr double pair_seconds = 25e-9;
  constexpr double item_seconds = 100e-9;  // It covers the optimiser's step too.
  const std::vector<double> odds = transformed(strengths, [](double strength) { return std::exp(strength); });
  Evaluation result{0, std::vector<double>(odds.size())};
  double pairs = 0;
  for (std::size_t i = 0; i < data.graphs.size(); ++i) {
    const RowGraph& graph = data.graphs[i];
    if (voters[i] == 0 || graph.pairs == 0) continue;
    pairs += graph.pairs;
    const double weight = voters[i] * 3 / (2 * graph.pairs / graph.items.size() + 2);
    const auto play = [&](Item winner, Item loser, double games) {
      const double chance = odds[winner] / (odds[winner] + odds[loser]);
      result.value += games * std::log(chance);
      result.gradient[winner] += games * (1 - chance);
      result.gradient[loser] -= games * (1 - chance);
    };
    for (std::size_t a = 0; a < graph.losers.size(); ++a)
      for_each_bit(graph.losers[a], [&](int b) { play(graph.items[a], graph.items[b], weight); });
    for (const auto& [a, b, reports] : graph.links)
      if (reports > 0) play(graph.items[a], graph.items[b], weight * reports);
  }
  clock.spend(pair_seconds * pairs + item_seconds * odds.size());
  return result;
}

Candidate fit_strengths(std::vector<double>& strengths, const TrainingData& data, Voters voters, double ridge,
                        const FitOptions& options, const Clock& stage) {
  constexpr double strongest = 300;          // Its exponential is still finite.
  constexpr double game_information = 0.25;  // An even game has this much.
  constexpr double tolerance_for_item = 1e-4;
  constexpr int most_evaluations = 100;
  const int m = data.items();
  const double all = sum_of(voters);
  const auto coordinate = [&](Item item) {
    return Coordinate{strengths[item], -strongest, strongest,
                      game_information * all * data.named[item] + ridge};
  };
  std::vector<Coordinate> coordinates = transformed(all_items(m), coordinate);
  const auto penalised = [&](std::span<const double> point) {
    Evaluation found = pairs_likelihood(data, voters, point, stage);
    found.value -= ridge * inner(point, point) / 2;
    add_scaled(found.gradient, -ridge, point);
    return found;
  };
  ascend(coordinates, penalised, {tolerance_for_item * m, most_evaluations, stage});
  strengths = transformed(coordinates, &Coordinate::value);

  // Under Mallows, items that are d places apart have log odds of about theta d / 1.5, and the places of m
  // items have the standard deviation m / sqrt(12).
  const double theta = 1.5 * std::sqrt(12 * inner(strengths, strengths) / m) / m;
  return {by_score(strengths),
          Model::mallows(m, std::min(theta, Surrogate::steepest / 2)).with_noise(first_noise(options))};
}

}  // namespace mallownet

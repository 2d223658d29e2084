#include "learn/search/shrinkage.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "learn/moments.hpp"
#include "learn/search/bradley_terry.hpp"
#include "numeric/spans.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr std::array ridges{10.0, 3.0, 1.0, 0.3, 0.1};  // Each fit goes on from the one before.

struct Fold {
  std::vector<double> held_out;
  std::vector<Candidate> shrunk{};  // One for each ridge.
  Mixture likeliest{};
};

}  // namespace

CrossValidation cross_validate(const TrainingData& data, Surrogate& surrogate, const FitOptions& options,
                               const Clock& stage) {
  constexpr double folds_share = 0.8;  // The rest of the time is for theta.
  constexpr double moves_share = 1.0 / 8;
  constexpr double errors_to_prefer = 2;
  // The shrunk model's theta and ridge are chosen on the voters that it is scored on. That alone gains about
  // 1 in the log-likelihood, and seldom more than this.
  constexpr double optimism = 3;
  const Clock for_folds = stage.share(folds_share);
  Random random(options.seed);
  std::vector<Fold> folds;
  std::array<double, ridges.size()> ridge_scores{};
  std::vector<double> unused = data.rows.voters;
  for (int rest = cross_validation_folds; rest > 0 && (folds.empty() || for_folds.left() > 0); --rest) {
    Fold& fold = folds.emplace_back(Fold{pick_voters(unused, 1.0 / rest, random)});
    std::vector<double> training = data.rows.voters;
    add_scaled(training, -1, fold.held_out);
    add_scaled(unused, -1, fold.held_out);
    std::vector<double> strengths(data.items());
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      fold.shrunk.push_back(fit_strengths(strengths, data, training, ridges[r], options, stage));
      ridge_scores[r] += pairs_likelihood(data, fold.held_out, strengths, stage).value;
    }
    fold.likeliest = {{fit_strengths(strengths, data, training, weakest_ridge, options, stage)}};
    // Late moves in the order hardly change its predictions, so a small part of a fold's time is enough.
    surrogate.climb(fold.likeliest, training, stage, for_folds.share(moves_share / rest));
  }

  const auto best = std::ranges::max_element(ridge_scores) - ridge_scores.begin();
  Mixture shrunk{{folds[0].shrunk[best]}};
  Criterion prediction = surrogate.criterion(shrunk, data.rows.voters);
  prediction.evaluate = [&](Mixture trial) {
    Evaluation sum{0, std::vector<double>(prediction.information.size())};
    for (const Fold& fold : folds) {
      trial.clusters[0].order = fold.shrunk[best].order;
      const Evaluation own = surrogate.evaluate(trial, fold.held_out);
      sum.value += own.value;
      add_scaled(sum.gradient, 1, own.gradient);
    }
    return sum;
  };
  tune(shrunk, prediction, Clock(stage.guard(), HUGE_VAL));

  const Model& model = shrunk.clusters[0].model;
  Moments gain;  // In ln P of a held-out voter, over maximum likelihood.
  double lead_of_chance = 0;
  for (const Fold& fold : folds) {
    const auto logs = [&](const Candidate& rival) { return surrogate.terms(rival, fold.held_out).logs; };
    const Ranking& order = fold.shrunk[best].order;
    const std::vector<double> own = logs({order, model});
    const std::vector<double> likeliest = logs(fold.likeliest.clusters[0]);
    for (std::size_t i = 0; i < own.size(); ++i) gain.add(own[i] - likeliest[i], fold.held_out[i]);
    lead_of_chance += inner(fold.held_out, logs({order, model.with_thetas(std::vector{0.0})})) -
                      inner(fold.held_out, likeliest);
  }
  // On very few games, the loss of maximum likelihood comes from a few confident mistakes. Those make the
  // error as large as the gain, however large that is. So it also gives way if it predicts worse than chance.
  const Shrinkage found{ridges[best], gain.mean - optimism / gain.count, gain.error()};
  return {found, model, found.gain > errors_to_prefer * found.standard_error || lead_of_chance > 0};
}

}  // namespace mallownet

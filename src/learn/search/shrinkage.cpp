#include "learn/search/shrinkage.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

// How much better one set of models predicts the held-out voters than another, for each voter.
struct Lead {
  double voters = 0;
  double sum = 0;
  double squares = 0;

  void add(Voters held_out, std::span<const double> logs, std::span<const double> rival) {
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      voters += held_out[i];
      sum += held_out[i] * (logs[i] - rival[i]);
      squares += held_out[i] * std::pow(logs[i] - rival[i], 2);
    }
  }
  double mean() const { return sum / voters; }
  double standard_error() const {
    return std::sqrt(std::max(squares / voters - mean() * mean(), 0.0) / voters);
  }
};

}  // namespace

CrossValidation cross_validate(const TrainingData& data, Surrogate& surrogate, const FitOptions& options,
                               const Clock& stage) {
  constexpr double folds_share = 0.8;  // The rest of the time is for theta.
  constexpr double errors_to_prefer = 2;
  // The shrunk model's theta and ridge are chosen on the voters that it is scored on. That alone gains about
  // 1 in the log-likelihood, and seldom more than this.
  constexpr double optimism = 3;
  const Clock for_folds = stage.share(folds_share);
  const double noise = first_noise(options);
  Random random(options.seed);
  std::vector<Fold> folds;
  std::array<double, ridges.size()> ridge_scores{};
  std::vector<double> unused = data.rows.voters;
  for (int rest = cross_validation_folds; rest > 0 && (folds.empty() || for_folds.left() > 0); --rest) {
    Fold& fold = folds.emplace_back(Fold{pick_voters(unused, 1.0 / rest, random)});
    std::vector<double> training = data.rows.voters;
    add_scaled(training, -1, fold.held_out);
    add_scaled(unused, -1, fold.held_out);
    BradleyTerry strengths(data, stage);
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      strengths.fit(training, ridges[r], stage);
      ridge_scores[r] += strengths.log_likelihood(fold.held_out);
      fold.shrunk.push_back(strengths.as_mallows(noise));
    }
    strengths.fit(training, weakest_ridge, stage);
    fold.likeliest = {{strengths.as_mallows(noise)}};
    // Moves in the order get half of what a fold can have.
    surrogate.climb(fold.likeliest, training, stage, for_folds.share(0.5 / rest));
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
  Lead over_likeliest{.sum = -optimism};
  Lead of_chance;
  for (const Fold& fold : folds) {
    const auto logs = [&](const Candidate& rival) { return surrogate.terms(rival, fold.held_out).logs; };
    const Candidate own{fold.shrunk[best].order, model};
    const std::vector<double> likeliest = logs(fold.likeliest.clusters[0]);
    over_likeliest.add(fold.held_out, logs(own), likeliest);
    of_chance.add(fold.held_out, logs({own.order, model.with_thetas(std::vector{0.0})}), likeliest);
  }
  // On very few games, the loss of maximum likelihood comes from a few confident mistakes. Those make the
  // error as large as the gain, however large that is. So it also gives way if it predicts worse than chance.
  const Shrinkage found{ridges[best], over_likeliest.mean(), over_likeliest.standard_error()};
  return {found, model, variances_of(shrunk, prediction, over_likeliest.voters),
          found.gain > errors_to_prefer * found.standard_error || of_chance.mean() > 0};
}

}  // namespace mallownet

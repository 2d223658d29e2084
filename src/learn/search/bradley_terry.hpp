#pragma once

#include <vector>

#include "learn/search/likelihood.hpp"

// Where a search starts. Each row is broken into the pairs that it compares, and those are fitted as if they
// were independent games under the Bradley-Terry model: a beats b with the log odds s[a] - s[b]. The
// likelihood is concave in these strengths, so one model has no local optima, and it is far quicker than the
// surrogate. A ridge r charges r s^2 / 2, which draws a rarely seen item towards the middle.
namespace mallownet {

/// A ridge that does little more than keep the strength of an unbeaten item finite.
inline constexpr double weakest_ridge = 0.01;

class BradleyTerry {
 public:
  /// All strengths start at 0.
  BradleyTerry(const TrainingData& data, Clock clock)
      : data_(&data), clock_(std::move(clock)), strengths_(data.items()) {}

  /// Goes on from the present strengths.
  void fit(Voters voters, double ridge, const Clock& stage, int evaluations = 100);
  double log_likelihood(Voters voters) const { return pass(strengths_, voters).value; }

  /// The Mallows model that has the items in order of strength, and about the same spread.
  Candidate as_mallows(double noise) const;

  /// Fits a mixture of such models by EM from random strengths. Its log-likelihood is that of the pairs.
  static Mixture latent_classes(const TrainingData& data, Voters voters, const FitOptions& options,
                                Random& random, const Clock& stage);

 private:
  // It also gives each row's ln P, if `logs` has room for them.
  Evaluation pass(std::span<const double> strengths, Voters voters, std::span<double> logs = {}) const;

  const TrainingData* data_;
  Clock clock_;
  std::vector<double> strengths_;
};

}  // namespace mallownet

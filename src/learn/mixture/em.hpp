#pragma once

#include <span>
#include <vector>

#include "learn/clock.hpp"
#include "learn/mixture/signs.hpp"

// Mixtures of partial rankings, by EM over which cluster each voter is in. That is all that it fills in: a
// cluster's own step is a fit to what the voters did say, under their shares in it. It runs in floats, and no
// value of it is reported.
namespace mallownet {

/// A mixture on its way up, with each row's share in each cluster. It is cheap enough to copy for a trial.
class MixtureState {
 public:
  /// It starts without clusters.
  MixtureState(const SignMatrix& signs, Voters voters) : signs_(&signs), voters_(voters) {}

  const SignMatrix& signs() const { return *signs_; }
  const std::vector<Candidate>& clusters() const { return clusters_; }
  int size() const { return static_cast<int>(clusters_.size()); }
  double log_likelihood() const { return log_likelihood_; }
  Voters voters() const { return voters_; }
  double step_seconds() const;

  /// Puts it in the place of cluster k, or after the last.
  void set(int k, Candidate cluster);

  static constexpr int no_cluster = -1;
  /// Takes one step of EM. The cluster `held` keeps its structure.
  void step(int held = no_cluster);

  struct Run {
    double tolerance;
    double target = -HUGE_VAL;  ///< It gives up once it is unlikely to get there.
    int held = no_cluster;      ///< It is let go after a few steps.
  };
  /// Returns whether it converged.
  bool climb(const Run& run, const Clock& stage);

 private:
  bool over_relax_orders(double least_gain);
  void expect();

  const SignMatrix* signs_;
  Voters voters_;
  std::vector<Candidate> clusters_;
  std::vector<std::vector<float>> values_;   // ln P of each row under each cluster.
  std::vector<std::vector<float>> members_;  // How many of the row's voters are in the cluster.
  double log_likelihood_ = 0;
};

/// Adds clusters until there are as many as the options ask for, and then looks for a higher peak. A mixture
/// that has them all just climbs. Returns whether the last climb converged.
bool search_clusters(const DistinctRows& rows, Voters voters, Mixture& mixture, const FitOptions& options,
                     const Clock& stage);

}  // namespace mallownet

#pragma once

#include <span>
#include <vector>

#include "learn/clock.hpp"
#include "learn/mixture/signs.hpp"

// EM for mixtures of partial rankings. The only missing data that it fills in are the voters' clusters: the M
// step fits each cluster to what the voters did say, weighted by their memberships. It runs in floats, so the
// likelihood that a fit reports is computed again elsewhere.
namespace mallownet {

/// A mixture during EM, with each row's share in each cluster. It is cheap enough to copy for a trial. Its
/// clusters must be changed only through its own functions.
class MixtureState : public Mixture {
 public:
  /// It starts without clusters.
  MixtureState(const SignMatrix& signs, Voters voters) : signs_(&signs), voters_(voters) {}

  /// Puts the cluster in the place of cluster k, or after the last.
  void set(int k, Candidate cluster);
  /// Starts cluster k afresh, or adds it, from the rankings of one to three random voters.
  void restart(int k, Random& random);

  /// Takes one step of EM.
  void step();
  double step_seconds() const;
  /// Takes steps until they gain less than `tolerance`, and then returns true. It gives up once the
  /// log-likelihood is unlikely to reach `target`.
  bool climb(const Clock& stage, double tolerance, double target = -HUGE_VAL);

 private:
  bool over_relax_orders(double least_gain);
  void expect();

  const SignMatrix* signs_;
  Voters voters_;
  std::vector<std::vector<float>> values_;   // ln P of each row under each cluster.
  std::vector<std::vector<float>> members_;  // How many of the row's voters are in the cluster.
};

/// Adds clusters until there are as many as the options ask for, and then looks for a higher peak. A mixture
/// that has them all just climbs. Returns whether the last climb converged.
bool search_clusters(const DistinctRows& rows, Voters voters, Mixture& mixture, const FitOptions& options,
                     const Clock& stage);

}  // namespace mallownet

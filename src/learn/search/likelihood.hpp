#pragma once

#include <functional>
#include <vector>

#include "learn/search/parameters.hpp"
#include "learn/search/training.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// Past this theta a likelihood is nearly flat, so its gradient is slow to lead anywhere.
inline constexpr double flat_theta = 3;
/// A new structure that gains less is no reason to go on.
inline constexpr double least_structural_gain = 0.05;

/// The rows' terms of the log-likelihood under one cluster.
struct RowTerms {
  std::vector<double> logs;  ///< ln P of each row.
  /// The derivatives of their sum under any weights: in each theta, and last in the noise.
  std::function<std::vector<double>(Voters)> gradient;
};

/// Bayes' rule for each row. It turns logs[k][i] = ln P(row i | cluster k) into the number of the row's
/// voters who belong to that cluster, and returns what each row adds to the mixture's log-likelihood.
std::vector<double> to_members(std::vector<std::vector<double>>& logs, const Mixture& mixture, Voters voters);

/// d ln P / d noise.
inline double noise_derivative(const ReportCounts& reports, double noise) {
  return reports.wrong / noise - (reports.all - reports.wrong) / (1 - noise);
}

/// A likelihood that the search can climb: the surrogate, or the true one. Each counts its work on the clock.
class Likelihood {
 public:
  Likelihood(const TrainingData& data, const FitOptions& options, Clock clock)
      : data_(data), options_(options), clock_(std::move(clock)), random_(options.seed) {}
  virtual ~Likelihood() = default;

  /// The likelihood as a function of the parameters near `mixture`. It refers to this and to the voters.
  virtual Criterion criterion(const Mixture& mixture, Voters voters) = 0;
  virtual RowTerms terms(const Candidate& cluster, Voters voters) = 0;
  /// How much more often each item beats each other, given the rows, than under the cluster alone.
  virtual Matrix residuals(const Candidate& cluster, Voters voters) = 0;
  /// Improves the orders under the present parameters. Returns the gain.
  virtual double move_items(Mixture& mixture, Voters voters, const Clock& stage) = 0;

  /// result[k][i] = ln P(row i | cluster k)
  std::vector<std::vector<double>> logs_of_each(const Mixture& mixture, Voters voters) {
    return transformed(mixture.clusters,
                       [&](const Candidate& cluster) { return terms(cluster, voters).logs; });
  }
  /// The log-likelihood, and its gradient as parameters.hpp lays it out.
  Evaluation evaluate(const Mixture& mixture, Voters voters);

  /// Tunes the parameters and improves the structure in turn, until neither gains. The structure may change
  /// only while `for_structure` lasts. Returns whether the parameters end at a peak.
  bool climb(Mixture& mixture, Voters voters, const Clock& stage, const Clock& for_structure);

  /// Calls improve(cluster, its members) for each cluster, as a step of EM does, and adds up the gains.
  double improve_each(Mixture& mixture, Voters voters,
                      const std::function<double(Candidate&, Voters)>& improve);

 protected:
  Criterion criterion_up_to(double highest_theta, double tolerance, const Mixture& mixture, Voters voters);

  const TrainingData& data_;
  const FitOptions& options_;
  Clock clock_;
  Random random_;

 private:
  // For the wider families: takes the first proposal of a structure that gains. Returns the gain.
  double restructure(Candidate& cluster, Voters voters, const Clock& stage);
};

}  // namespace mallownet

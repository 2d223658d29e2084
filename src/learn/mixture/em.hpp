#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "learn/methods.hpp"
#include "learn/search/surrogate.hpp"
#include "support/sequences.hpp"

// EM over which cluster each voter is in. That is all that it fills in: a cluster's own step is a fit to what
// the voters did say, under their shares in it. It runs in floats, and no value of it is reported.
namespace mallownet {

/// How to fit one cluster. Any thread may use it.
class ClusterMethod {
 public:
  virtual ~ClusterMethod() = default;

  /// ln P of each distinct row.
  virtual void score(const Candidate& cluster, std::span<float> values) const = 0;
  /// A step towards the best model of its family, for rows with so many voters each.
  virtual void improve(Candidate& cluster, std::span<const float> voters, bool keeps_structure) const = 0;
  /// An order that may gain once the memberships follow it. `doubt` is the members' mean share in others.
  virtual Ranking over_relaxed_order(const Candidate& cluster, std::span<const float> /*voters*/,
                                     double /*doubt*/) const {
    return cluster.order;
  }
  /// Predicts the time of one call of `score` and one of `improve`.
  virtual double seconds(const Candidate& cluster) const = 0;
  /// The share of the items that a voter speaks of.
  virtual double coverage() const { return 1; }
};

/// In closed form. Null unless every row is a partial ranking.
std::unique_ptr<ClusterMethod> graded_method(const DistinctRows& rows, const Budget& budget);
std::unique_ptr<ClusterMethod> surrogate_method(const Surrogate& surrogate);
/// On the exact likelihood, which takes about `seconds` for one cluster.
std::unique_ptr<ClusterMethod> exact_method(const DistinctRows& rows, const Surrogate& surrogate,
                                            double seconds);

struct Component {
  Candidate candidate;
  double weight;
};

/// A mixture on its way up. It is cheap enough to copy for a trial.
class MixtureState {
 public:
  MixtureState(const ClusterMethod& method, std::span<const double> voters, std::vector<Component> components,
               bool fits_noise)
      : method_(&method), voters_(voters), fits_noise_(fits_noise) {
    adopt(std::move(components));
  }

  const ClusterMethod& method() const { return *method_; }
  const std::vector<Component>& components() const { return components_; }
  const Candidate& cluster(int k) const { return components_[k].candidate; }
  int size() const { return int_size(components_); }
  double log_likelihood() const { return log_likelihood_; }
  std::span<const double> voters() const { return voters_; }
  /// How many of each row's voters are in cluster k.
  std::span<const float> members(int k) const { return members_[k]; }
  bool fits_noise() const { return fits_noise_; }
  double step_seconds() const;

  /// Puts it in the place of cluster k, or after the last.
  void set(int k, Component component);

  static constexpr int no_cluster = -1;
  static constexpr int every_cluster = -2;
  /// Takes one step of EM. The cluster `held` keeps its structure.
  void step(int held = no_cluster);

  struct Run {
    double tolerance;
    double target = -HUGE_VAL;  ///< It gives up once it is unlikely to get there.
    int held = no_cluster;      ///< A single one is let go after a few steps.
  };
  /// Takes what it spends off `seconds`. Returns whether it converged.
  bool climb(const Run& run, double& seconds);

 private:
  void step_noise();
  bool over_relax_orders(double least_gain);
  void adopt(std::vector<Component> components);
  void expect();

  const ClusterMethod* method_;
  std::span<const double> voters_;
  std::vector<Component> components_;
  bool fits_noise_;
  std::vector<std::vector<float>> values_;
  std::vector<std::vector<float>> members_;
  double log_likelihood_ = 0;
  double relaxation_ = 1;
};

/// Adds clusters until there are so many, and then looks for a higher peak. `seconds` is the most for all of
/// it, and `spare` that for the looking. Returns whether the last climb converged.
bool search_clusters(MixtureState& state, int clusters, double seconds, double spare, std::uint64_t seed);

/// From the outer product of the rows' gradients, which are differences of the method's values.
Variances variances_of(const MixtureState& state);

}  // namespace mallownet

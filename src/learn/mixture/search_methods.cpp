#include <algorithm>
#include <numeric>

#include "learn/mixture/em.hpp"
#include "learn/search/incumbent.hpp"
#include "learn/search/surrogate_search.hpp"
#include "learn/search/times.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// A cluster's step on any partial orders: a little of the search, under the cluster's weights.
namespace mallownet {
namespace {

// A row that hardly belongs is left out, which saves its work.
std::vector<double> without_slivers(std::span<const float> members, std::span<const double> voters) {
  const double share = sum_of(members) / sum_of(voters);
  std::vector<double> kept(members.size());
  for (std::size_t i = 0; i < kept.size(); ++i)
    kept[i] = members[i] > 1e-4 * share * voters[i] ? members[i] : 0;
  return kept;
}

class SurrogateMethod : public ClusterMethod {
 public:
  explicit SurrogateMethod(const Surrogate& surrogate) : all_(surrogate.with_fixed_noise()) {}

  void score(const Candidate& cluster, std::span<float> values) const override {
    const Pass pass = all_.pass(densities_of(cluster, all_.cells_for(cluster.model)), cluster.model.noise());
    std::ranges::copy(pass.rows, values.begin());
  }

  void improve(Candidate& cluster, std::span<const float> voters, bool keeps_structure) const override {
    const Surrogate own = all_.with_voters(without_slivers(voters, all_.voters()));
    const Family family = cluster.model.family();
    if (family != Family::mallows && !keeps_structure) {
      search_structure(own, cluster, {.family = family, .limit = {seconds(cluster), 1e8}});
      return;
    }
    Random random(1);
    if (!keeps_structure) move_items(own, cluster, random);
    fit_surrogate_thetas(own, cluster, {1e-3 * own.unit(), family == Family::mallows ? 2.0 : 10.0});
  }

  double seconds(const Candidate& cluster) const override {
    const double passes = cluster.model.family() == Family::mallows ? 16 : 50;
    return passes * all_.pass_seconds(all_.cells_for(cluster.model)) +
           costs::descent_pair * std::pow(all_.items(), 2);
  }

  double coverage() const override {
    const double mentions = sum_of(all_.mentions());
    const double voters = sum_of(all_.voters());
    return std::clamp(mentions / voters / all_.items(), 1.0 / all_.items(), 0.99);
  }

 private:
  Surrogate all_;
};

class ExactMethod : public ClusterMethod {
 public:
  ExactMethod(const DistinctRows& rows, const Surrogate& surrogate, double seconds)
      : rows_(rows), all_(surrogate.with_fixed_noise()), seconds_(seconds) {}

  void score(const Candidate& cluster, std::span<float> values) const override {
    std::ranges::transform(scores_of(cluster, rows_).rows, values.begin(), &Estimate::log_probability);
  }

  void improve(Candidate& cluster, std::span<const float> voters, bool keeps_structure) const override {
    DistinctRows rows = rows_;
    rows.voters.assign(voters.begin(), voters.end());
    Incumbent incumbent(rows, {}, all_.budget());
    if (!keeps_structure) {
      incumbent.offer(cluster, scores_of(cluster, rows));
      double allowed = 3 * cluster.model.size() * seconds_;
      polish(incumbent, true, allowed);
      cluster = incumbent.best();
    }
    const std::optional<Gradients> gradients = Gradients::plan(incumbent, cluster, 30 * seconds_);
    if (!gradients) return;
    const auto likelihood = [&](const Candidate& trial) { return gradients->total(trial.model); };
    const double evaluations = cluster.model.family() == Family::mallows ? 2 : 5;
    ascend_thetas(cluster, likelihood, all_.with_voters(rows.voters), max_fitted_theta, {1e-6, evaluations});
  }

  double seconds(const Candidate& cluster) const override {
    return (cluster.model.family() == Family::mallows ? 6 : 12) * seconds_;
  }

 private:
  RowScores scores_of(const Candidate& cluster, const DistinctRows& rows) const {
    const Resources resources = all_.budget().share(0);
    return RowPlan(cluster.model, places_in(cluster.order), rows, {}, resources).solve(resources);
  }

  const DistinctRows& rows_;
  Surrogate all_;
  double seconds_;
};

}  // namespace

std::unique_ptr<ClusterMethod> surrogate_method(const Surrogate& surrogate) {
  return std::make_unique<SurrogateMethod>(surrogate);
}

std::unique_ptr<ClusterMethod> exact_method(const DistinctRows& rows, const Surrogate& surrogate,
                                            double seconds) {
  return std::make_unique<ExactMethod>(rows, surrogate, seconds);
}

}  // namespace mallownet

#include <algorithm>
#include <numeric>

#include "learn/mixture/em.hpp"
#include "learn/search/steer.hpp"
#include "learn/search/times.hpp"
#include "learn/search/truth.hpp"
#include "work/costs.hpp"

// A cluster's step on any partial orders: a little of the search, under the cluster's weights.
namespace mallownet {
namespace {

// A row that hardly belongs is left out, which saves its work.
std::vector<double> without_slivers(std::span<const float> members, std::span<const double> voters) {
  const double share =
      std::reduce(members.begin(), members.end(), 0.0) / std::reduce(voters.begin(), voters.end());
  std::vector<double> kept(members.size());
  for (std::size_t i = 0; i < kept.size(); ++i)
    kept[i] = members[i] > 1e-4 * share * voters[i] ? members[i] : 0;
  return kept;
}

class StandInMethod : public ClusterMethod {
 public:
  explicit StandInMethod(const StandIn& stand_in) : all_(stand_in.with_fixed_noise()) {}

  void score(const Candidate& cluster, std::span<float> values) const override {
    const Pass pass = all_.pass(densities_of(cluster, all_.cells_for(cluster.model)), cluster.model.noise());
    std::ranges::copy(pass.rows, values.begin());
  }

  void improve(Candidate& cluster, std::span<const float> voters, bool keeps_structure) const override {
    const StandIn own = all_.with_voters(without_slivers(voters, all_.voters()));
    const Family family = cluster.model.family();
    if (family != Family::mallows && !keeps_structure) {
      steer_structure(own, cluster, {.family = family, .limit = {seconds(cluster), 1e8}});
      return;
    }
    Random random(1);
    if (!keeps_structure) move_items(own, cluster, random);
    steer_thetas(own, cluster, {1e-3 * own.unit(), family == Family::mallows ? 2.0 : 10.0});
  }

  double seconds(const Candidate& cluster) const override {
    const double passes = cluster.model.family() == Family::mallows ? 16 : 50;
    return passes * all_.pass_seconds(all_.cells_for(cluster.model)) +
           costs::descent_pair * std::pow(all_.items(), 2);
  }

  double coverage() const override {
    const double mentions = std::reduce(all_.mentions().begin(), all_.mentions().end());
    const double voters = std::reduce(all_.voters().begin(), all_.voters().end());
    return std::clamp(mentions / voters / all_.items(), 1.0 / all_.items(), 0.99);
  }

 private:
  StandIn all_;
};

class ExactMethod : public ClusterMethod {
 public:
  ExactMethod(const DistinctRows& rows, const StandIn& stand_in, double seconds)
      : rows_(rows), all_(stand_in.with_fixed_noise()), seconds_(seconds) {}

  void score(const Candidate& cluster, std::span<float> values) const override {
    std::ranges::transform(scores_of(cluster, rows_).rows, values.begin(), &Estimate::log_probability);
  }

  void improve(Candidate& cluster, std::span<const float> voters, bool keeps_structure) const override {
    DistinctRows rows = rows_;
    rows.voters.assign(voters.begin(), voters.end());
    Truth truth(rows, {}, all_.budget());
    if (!keeps_structure) {
      truth.offer(cluster, scores_of(cluster, rows));
      double allowed = 3 * cluster.model.size() * seconds_;
      polish(truth, true, allowed);
      cluster = truth.best();
    }
    const std::optional<Gradients> gradients = Gradients::plan(truth, cluster, 30 * seconds_);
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
  StandIn all_;
  double seconds_;
};

}  // namespace

std::unique_ptr<ClusterMethod> stand_in_method(const StandIn& stand_in) {
  return std::make_unique<StandInMethod>(stand_in);
}

std::unique_ptr<ClusterMethod> exact_method(const DistinctRows& rows, const StandIn& stand_in,
                                            double seconds) {
  return std::make_unique<ExactMethod>(rows, stand_in, seconds);
}

}  // namespace mallownet

#include "query/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "ranking/clusters.hpp"
#include "ranking/marginal_tables.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet::mixed {
namespace {

// The same query, prepared for each cluster. They run one after another.
template <class Answer>
class PerCluster {
 public:
  /// Asks prepare(cluster, its evidence, resources) until one is past `resources`.
  PerCluster(const Model& model, const PartialOrder& evidence, Resources resources, const auto& prepare) {
    for (const Cluster& cluster : model.clusters()) {
      const Prepared<Answer>& part =
          parts_.emplace_back(prepare(cluster, in_cluster(evidence, cluster), resources));
      starts_.push_back(starts_.back() + cluster.model.thetas().size());
      cost = cost.then(part.cost());
      plan_bytes += part.plan_bytes();
      if (!part.cost().fits(resources.limit())) break;
      resources.seconds -= part.cost().seconds;
    }
  }

  Cost cost;
  double plan_bytes = 0;

  /// The same run, with the thetas of cluster k alone.
  QueryRun narrowed(std::size_t k, const QueryRun& given) const {
    misuse_if(given.thetas.size() != starts_.back(), "each parameter needs one theta");
    return {given.thetas.subspan(starts_[k], starts_[k + 1] - starts_[k]), given.noise, given.budget};
  }
  Answer run(std::size_t k, const QueryRun& given) const { return parts_[k].run_within(narrowed(k, given)); }
  std::vector<Answer> run_all(const QueryRun& given) const {
    std::vector<Answer> answers;
    for (std::size_t k = 0; k < parts_.size(); ++k) answers.push_back(run(k, given));
    return answers;
  }

 private:
  std::vector<Prepared<Answer>> parts_;
  std::vector<std::size_t> starts_{0};  // Each cluster's thetas start here.
};

template <class Answer>
PerCluster<Answer> for_each_cluster(Prepared<Answer> (*prepare)(const Model&, const PartialOrder&,
                                                                const Resources&),
                                    const Model& model, const PartialOrder& evidence,
                                    const Resources& resources) {
  return {model, evidence, resources,
          [prepare](const Cluster& cluster, const PartialOrder& own, const Resources& left) {
            return prepare(cluster.model, own, left);
          }};
}

// The query answer(parts, given).
template <class Answer>
Prepared<Answer> prepared(const Model& model, auto parts, const Resources& resources, auto answer) {
  const auto shared = std::make_shared<const decltype(parts)>(std::move(parts));
  auto run = [shared, answer = std::move(answer)](const QueryRun& given) { return answer(*shared, given); };
  return {model, shared->cost, shared->plan_bytes, std::move(run), resources};
}

// The query answer(parts, given, ln P(evidence | cluster) of each, up to a constant). It keeps `held_bytes`
// beside each cluster's work.
template <class Answer>
Prepared<Answer> posterior(const Model& model, const PartialOrder& evidence, PerCluster<Answer> parts,
                           double held_bytes, const Resources& resources, auto answer) {
  std::optional<PerCluster<double>> totals;  // A single cluster needs none.
  if (model.clusters().size() > 1) {
    totals = for_each_cluster(prepare_probability, model, evidence, resources);
    parts.cost = totals->cost.then({parts.cost.seconds, parts.cost.memory_bytes + held_bytes});
    parts.plan_bytes += totals->plan_bytes;
  }
  return prepared<Answer>(model, std::move(parts), resources,
                          [totals = std::move(totals), answer = std::move(answer)](
                              const PerCluster<Answer>& each, const QueryRun& given) {
                            return answer(each, given, totals ? totals->run_all(given) : std::vector{0.0});
                          });
}

}  // namespace

Prepared<Memberships> memberships(const Model& model, const PartialOrder& evidence,
                                  const Resources& resources) {
  return prepared<Memberships>(model, for_each_cluster(prepare_probability, model, evidence, resources),
                               resources, [model](const auto& parts, const QueryRun& given) {
                                 return memberships_from(model, parts.run_all(given));
                               });
}

Prepared<Gradient> gradient(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  const auto answer = [model](const PerCluster<Gradient>& parts, const QueryRun& given) {
    const std::vector<Gradient> each = parts.run_all(given);
    const Memberships shares = memberships_from(model, transformed(each, &Gradient::log_probability));
    Gradient sum{shares.log_probability, {}, 0, shares.clusters};
    for (std::size_t k = 0; k < each.size(); ++k) {
      for (const double slope : each[k].slopes) sum.slopes.push_back(shares.clusters[k] * slope);
      sum.wrong_reports += shares.clusters[k] * each[k].wrong_reports;
    }
    return sum;
  };
  return prepared<Gradient>(model, for_each_cluster(prepare_gradient, model, evidence, resources), resources,
                            answer);
}

Prepared<Marginals> marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                              const Resources& resources) {
  const MarginalQuery listed = with_items_listed(query, model.size());
  const auto prepare = [&](const Cluster& cluster, const PartialOrder& own, const Resources& left) {
    return prepare_marginals(cluster.model, own, in_cluster(listed, cluster), left);
  };
  const auto answer = [model, listed](const PerCluster<Marginals>& parts, const QueryRun& given,
                                      std::span<const double> logs) {
    Marginals sum = blank_marginals(model, listed);
    sum.clusters = memberships_from(model, logs).clusters;
    for (std::size_t k = 0; k < logs.size(); ++k)
      if (sum.clusters[k] > 0)
        add_marginals(sum, sum.clusters[k], parts.run(k, given),
                      looked_up(model.clusters()[k].places, sum.items));
    return sum;
  };
  const double rows = listed.items.size();
  const double bytes = rows * (query.rank * model.size() + query.pairwise * rows) * sizeof(double);
  return posterior(model, evidence, PerCluster<Marginals>(model, evidence, resources, prepare), bytes,
                   resources, answer);
}

// Any cluster may get all the draws, and is priced so. It is planned anew once its count is known.
Prepared<std::vector<Ranking>> sample(const Model& model, const PartialOrder& evidence, std::size_t count,
                                      std::uint64_t seed, const Resources& resources) {
  using Parts = PerCluster<std::vector<Ranking>>;
  const auto prepare = [&](const Cluster& cluster, const PartialOrder& own, const Resources& left) {
    return prepare_sample(cluster.model, own, count, seed, left);
  };
  const auto answer = [=](const Parts& parts, const QueryRun& given, std::span<const double> logs) {
    if (logs.size() == 1) return parts.run(0, given);
    const auto draw = [&](std::size_t k, std::size_t draws, std::uint64_t own_seed) {
      const Cluster& cluster = model.clusters()[k];
      return prepare_sample(cluster.model, in_cluster(evidence, cluster), draws, own_seed,
                            given.budget.share(0))
          .run_within(parts.narrowed(k, given));
    };
    return mixed_draws(model, memberships_from(model, logs).clusters, count, seed, draw);
  };
  const double bytes = count * (sizeof(Ranking) + 2.0 * sizeof(count));
  return posterior(model, evidence, Parts(model, evidence, resources, prepare), bytes, resources, answer);
}

// A membership that is too small for a double can still hold the likeliest pair, so this keeps to logarithms.
Prepared<Mode> mode(const Model& model, const PartialOrder& evidence, const Resources& resources) {
  const auto answer = [model](const PerCluster<Mode>& parts, const QueryRun& given,
                              std::span<const double> logs) {
    Memberships shares = memberships_from(model, logs);
    Mode best{{}, -HUGE_VAL};
    for (int k = 0; k < std::ssize(logs); ++k) {
      const double log_share =
          std::min(std::log(model.clusters()[k].weight) + logs[k] - shares.log_probability, 0.0);
      if (log_share <= best.log_probability) continue;
      Mode own = parts.run(k, given);
      if (own.log_probability + log_share > best.log_probability)
        best = {std::move(own.ranking), own.log_probability + log_share, k};
    }
    best.ranking = looked_up(reference_of(model.clusters()[best.cluster]), best.ranking);
    best.clusters = std::move(shares.clusters);
    return best;
  };
  return posterior(model, evidence, for_each_cluster(prepare_mode, model, evidence, resources), 0, resources,
                   answer);
}

}  // namespace mallownet::mixed

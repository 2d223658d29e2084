#include "estimate/mixture.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sampling.hpp"
#include "numeric/random.hpp"
#include "ranking/clusters.hpp"
#include "ranking/marginal_tables.hpp"

// Let cluster k have the membership m, and ln P(evidence | k) be too low by d. With g = m (e^d - 1), ln
// P(evidence) is then too low by ln(1 + g), and a posterior mean v by (v_k - v) g / (1 + g), where v_k is the
// cluster's own. Neither is linear in d, so each error is half the larger effect of two standard errors, up
// or down.
namespace mallownet {
namespace {

EstimateOptions part_of(EstimateOptions options, double share, std::uint64_t stream) {
  options.effort *= share;
  options.seed = Random(options.seed, stream).bits();
  return options;
}

class Shares {
 public:
  Shares(const Model& model, const PartialOrder& evidence, const EstimateOptions& options,
         const Resources& resources) {
    const auto count = static_cast<double>(model.clusters().size());
    const Budget budget(resources, count);
    std::vector<double> logs;
    for (const Cluster& cluster : model.clusters()) {
      const Estimate own =
          estimate_log_probability(cluster.model, in_cluster(evidence, cluster),
                                   part_of(options, 1 / count, logs.size()), budget.share(1));
      logs.push_back(own.log_probability);
      errors_.push_back(own.standard_error);
    }
    value_ = memberships_from(model, logs);
  }

  const std::vector<double>& clusters() const { return value_.clusters; }
  bool are_exact() const { return std::ranges::max(errors_) == 0; }

  /// What the memberships add to the error of `mean`, where cluster k has own(k).
  template <class Own>
  double error_of(double mean, const Own& own) const {
    double error = 0;
    for (std::size_t k = 0; k < errors_.size(); ++k) {
      const double pull = std::max(gain(k, 2) / (1 + gain(k, 2)), -gain(k, -2) / (1 + gain(k, -2))) / 2;
      error = std::hypot(error, pull * (own(k) - mean));
    }
    return error;
  }

  Answer<Memberships> estimate() const {
    Answer<Memberships> result{value_, {0}, are_exact()};
    for (std::size_t k = 0; k < errors_.size(); ++k) {
      const double share = value_.clusters[k];
      result.value.log_probability -= share * (1 - share) * errors_[k] * errors_[k] / 2;  // The sum's bias.
      result.standard_error.log_probability =
          std::hypot(result.standard_error.log_probability, std::log1p(gain(k, 2)) / 2);
      result.standard_error.clusters.push_back(
          error_of(share, [k](std::size_t other) { return other == k; }));
    }
    return result;
  }

 private:
  double gain(std::size_t k, double errors) const {
    return value_.clusters[k] * std::expm1(errors * errors_[k]);
  }

  Memberships value_;
  std::vector<double> errors_;
};

}  // namespace

Answer<Memberships> estimate_memberships(const Model& model, const PartialOrder& evidence,
                                         const EstimateOptions& options, const Resources& resources) {
  if (!model.is_mixture()) {
    const Estimate total = estimate_log_probability(model, evidence, options, resources);
    return {{total.log_probability}, {total.standard_error}, total.standard_error == 0};
  }
  if (auto exact = within_effort(
          options, resources, [&](const Resources& limits) { return memberships(model, evidence, limits); }))
    return {std::move(*exact), {0, std::vector<double>(options.may_sample ? model.clusters().size() : 0)}};
  return Shares(model, evidence, options, resources).estimate();
}

Answer<Marginals> mixed::estimate_marginals(const Model& model, const PartialOrder& evidence,
                                            const MarginalQuery& query, const EstimateOptions& options,
                                            const Resources& resources) {
  const std::span<const Cluster> clusters = model.clusters();
  const auto count = static_cast<double>(clusters.size());
  const double rows = query.items.size();
  const double held =
      2 * (count + 1) * rows * (query.rank * model.size() + query.pairwise * rows) * sizeof(double);
  resources.require({.memory_bytes = held}, "an estimate");
  const Budget budget(resources, 2 * count);
  const Shares shares(model, evidence, part_of(options, 0.5, clusters.size()), budget.share(count));

  const Marginals blank = blank_marginals(model, query);
  Answer<Marginals> sum{blank, blank, shares.are_exact()};
  std::vector parts(clusters.size(), sum);  // In the mixture's item numbers.
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    if (shares.clusters()[k] == 0) continue;
    const Answer<Marginals> own = mallownet::estimate_marginals(
        clusters[k].model, in_cluster(evidence, clusters[k]), in_cluster(query, clusters[k]),
        part_of(options, 0.5 / count, k), budget.share(1, {HUGE_VAL, resources.memory_bytes - held}));
    add_marginals(sum.value, shares.clusters()[k], own.value, clusters[k]);
    add_marginals(parts[k].value, 1, own.value, clusters[k]);
    add_marginals(parts[k].standard_error, shares.clusters()[k], own.standard_error, clusters[k]);
    sum.exact &= own.exact;
  }
  for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
    for (std::size_t cell = 0; cell < (blank.*table).cells().size(); ++cell) {
      double& error = (sum.standard_error.*table).cells()[cell];
      error = shares.error_of((sum.value.*table).cells()[cell],
                              [&](std::size_t k) { return (parts[k].value.*table).cells()[cell]; });
      for (const Answer<Marginals>& part : parts)
        error = std::hypot(error, (part.standard_error.*table).cells()[cell]);
    }
  sum.value.clusters = shares.clusters();
  sum.standard_error.clusters = shares.estimate().standard_error.clusters;
  return sum;
}

Answer<std::vector<Ranking>> mixed::estimate_sample(const Model& model, const PartialOrder& evidence,
                                                    std::size_t count, const EstimateOptions& options,
                                                    const Resources& resources) {
  const std::span<const Cluster> clusters = model.clusters();
  const auto parts = static_cast<double>(clusters.size());
  const Budget budget(resources, 2 * parts);
  const Shares shares(model, evidence, part_of(options, 0.5, clusters.size()), budget.share(parts));
  bool exact = shares.are_exact();
  const auto draw = [&](std::size_t k, std::size_t draws, std::uint64_t seed) {
    Answer<std::vector<Ranking>> own =
        mallownet::estimate_sample(clusters[k].model, in_cluster(evidence, clusters[k]), draws,
                                   part_of(options, 0.5 / parts, seed), budget.share(1));
    exact &= own.exact;
    return std::move(own.value);
  };
  std::vector<Ranking> rankings = mixed_draws(model, shares.clusters(), count, options.seed, draw);
  return {std::move(rankings), {}, exact};
}

}  // namespace mallownet

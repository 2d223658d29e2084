#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/mixture/em.hpp"
#include "learn/search/surrogate_search.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"

// The fit of a mixture. Its clusters are found as Mallows models, which then widen.
namespace mallownet {
namespace {

Candidate joined(const Dataset& data, std::span<const Component> components) {
  std::vector<Cluster> clusters;
  for (const auto& [candidate, weight] : components)
    clusters.push_back({weight, candidate.model.with_names(data.names.of(candidate.order))});
  return {components[0].candidate.order, Model::mixture(std::move(clusters))};
}

class MixtureFit {
 public:
  MixtureFit(const DistinctRows& rows, const FitOptions& options, const Budget& budget)
      : rows_(rows), options_(options) {
    if (options.method != FitMethod::search) method_ = graded_method(rows, budget);
    if (method_) return;
    surrogate_.emplace(rows, budget, options.fits_noise);
    method_ = surrogate_method(*surrogate_);
  }

  // `start` is a Mallows model, unless the options have one.
  void search_surrogate(const Candidate& start) {
    keep({{start, 1}});
    if (options_.start && options_.start->is_mixture()) {
      best_.clear();
      for (const Cluster& cluster : options_.start->clusters())
        best_.push_back(
            {candidate_for(*rows_.data, cluster.model.with_noise(first_noise(options_))), cluster.weight});
    }
    if (surrogate_ && !options_.start) search_centre(*surrogate_, best_[0].candidate, false, options_.seed);
    MixtureState state(*method_, rows_.voters, best_, options_.fits_noise);
    if (!surrogate_) state.step();
    try {
      if (state.size() < options_.clusters || family() == options_.family)
        has_converged_ =
            search_clusters(state, options_.clusters, share(costs::clusters_share),
                            share(surrogate_ ? costs::surrogate_share : costs::peaks_share), options_.seed);
    } catch (const OutOfTime&) {
      keep(state.components());
      throw;
    }
    keep(state.components());
    while (family() < options_.family) widen();
  }

  // It also serves after the clock has stopped `search_surrogate`.
  Estimated finish(const Resources& resources, bool has_time) {
    while (std::ssize(best_) < options_.clusters) {
      best_[0].weight /= 2;
      best_.push_back(best_[0]);
    }
    Estimated result{joined(*rows_.data, best_), FitOutcome::out_of_time};
    if (surrogate_) result.search = {.has_stand_in_thetas = true};
    std::optional<double> seconds;
    if (surrogate_) seconds = score(result, resources);
    try {
      if (has_time) tune(result, seconds);
    } catch (const OutOfTime&) {  // The outcome tells how far it got.
    }
    if (!surrogate_ || !result.search->has_stand_in_thetas) score(result, resources);
    result.variances.of_thetas.resize(result.best.model.thetas().size(), NAN);
    result.variances.of_weights.resize(best_.size(), NAN);
    return result;
  }

  Candidate best() const { return joined(*rows_.data, best_); }

 private:
  double share(double of_limit) const { return of_limit * options_.time_limit; }
  Family family() const { return best_[0].candidate.model.family(); }
  double unit() const { return std::min(rows_.data->voters() / rows_.size(), 1.0); }

  void keep(std::vector<Component> components) {
    best_ = std::move(components);
    std::ranges::stable_sort(best_, std::greater(), &Component::weight);
  }

  void widen() {
    std::vector<Component> components = best_;
    const Family wider = family() == Family::mallows ? Family::generalized_mallows : Family::tree;
    for (Component& component : components)
      component.candidate.model = as_family(component.candidate.model, wider);
    MixtureState state(*method_, rows_.voters, std::move(components), options_.fits_noise);
    double seconds = share(costs::finishing_share) + 1e-9;
    has_converged_ =
        state.climb({(surrogate_ ? 0.2 : 0.02) * unit() - 1e-7 * state.log_likelihood()}, seconds);
    keep(state.components());
  }

  // The true likelihood of the best. Returns its work for one cluster, or infinity for an estimate.
  double score(Estimated& result, const Resources& resources) const {
    result.best = best();
    const RowScores scores = RowPlan(result.best.model, places_in(result.best.order), rows_,
                                     scoring_for(options_, rows_.size()).approximate, resources)
                                 .solve(resources);
    result.best.log_likelihood = scores.log_likelihood;
    result.standard_error = scores.standard_error;
    if (result.search) {
      result.search->trace.push_back(scores.log_likelihood);
      result.search->estimated_rows = estimated_rows(rows_, scores);
    }
    return scores.standard_error > 0 ? HUGE_VAL : scores.seconds / options_.clusters;
  }

  // EM on the true likelihood, if that is cheap, and the standard errors.
  void tune(Estimated& result, std::optional<double> seconds_each) {
    constexpr double fewest_steps = 8;
    constexpr double rows_for_a_theta = 10;
    double seconds = share(costs::finishing_share);
    const std::unique_ptr<ClusterMethod> exact =
        seconds_each ? exact_method(rows_, *surrogate_, *seconds_each) : nullptr;
    const bool is_exact =
        exact && fewest_steps * options_.clusters * exact->seconds(best_[0].candidate) < seconds;
    if (is_exact) {
      unless_refused([&] {
        MixtureState state(*exact, rows_.voters, best_, options_.fits_noise);
        for (double gain = HUGE_VAL; gain > 0.01 * unit() && seconds > 0;) {  // A step in the orders is slow.
          state.climb({.tolerance = 3e-4 * unit(), .held = MixtureState::every_cluster}, seconds);
          const double before = state.log_likelihood();
          state.step();
          seconds -= state.step_seconds() * (1 + rows_.data->names.size() / 2.0);
          gain = state.log_likelihood() - before;
        }
        keep(state.components());
        return result.search->has_stand_in_thetas = false;
      });
    }
    result.outcome = has_converged_ ? FitOutcome::converged : FitOutcome::out_of_work;
    const double thetas = best().model.thetas().size();
    const ClusterMethod& method = is_exact && !result.search->has_stand_in_thetas ? *exact : *method_;
    const double work = thetas * (is_exact ? 2 * *seconds_each : method.seconds(best_[0].candidate) / 10);
    if (rows_.data->voters() < rows_for_a_theta * thetas || work > share(costs::errors_share)) return;
    result.variances = variances_of(MixtureState(method, rows_.voters, best_, options_.fits_noise));
    if (surrogate_ && &method == method_.get()) result.search->errors = ErrorSource::stand_in;
  }

  const DistinctRows& rows_;
  const FitOptions& options_;
  std::optional<Surrogate> surrogate_;
  std::unique_ptr<ClusterMethod> method_;
  std::vector<Component> best_;
  bool has_converged_ = true;
};

}  // namespace

void require_rows_for(const DistinctRows& rows, int clusters) {
  if (std::cmp_greater(clusters, rows.size()))
    throw InputError(fmt::format("{}: {} clusters are more than its distinct rows, which are {}",
                                 rows.data->source, show_count(clusters), show_count(rows.size())));
}

Estimated fit_mixture(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                      const Resources& resources, const Budget& budget) {
  require_rows_for(rows, options.clusters);
  resources.require({.memory_bytes = 100.0 * options.clusters * rows.size()},
                    rows.data->source + ": holding each row's share in each cluster");
  MixtureFit mixture(rows, options, budget);
  try {
    mixture.search_surrogate(start);
  } catch (const OutOfTime&) {
    return mixture.finish(resources, false);
  }
  return mixture.finish(resources, true);
}

Candidate search_mixture(const DistinctRows& rows, const Candidate& start, const FitOptions& options,
                         const Budget& budget) {
  MixtureFit mixture(rows, options, budget);
  mixture.search_surrogate(start);
  return mixture.best();
}

}  // namespace mallownet

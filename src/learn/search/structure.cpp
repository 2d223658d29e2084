#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/direct/search.hpp"
#include "learn/direct/steps.hpp"
#include "learn/search/likelihood.hpp"
#include "mallownet/error.hpp"
#include "ranking/graded.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// The direct search finds structures, given pairwise counts. The counts that the rows imply under the current
// model mostly echo that model, since it fills in all that a voter left open. So the residuals in them are
// amplified first, by about as much as is missing. That is no likelihood, so it only proposes.
namespace mallownet {
namespace {

// The pairwise counts of complete rankings under the model, moved by so many times the rows' residuals.
Statistics completed_counts(double voters, const Matrix& prior, const Matrix& residuals, double times) {
  Statistics result{voters, prior};
  std::ranges::transform(prior.cells(), residuals.cells(), result.beats.cells().begin(),
                         [&](double share, double residual) {
                           return std::clamp(voters * share + times * residual, 0.0, voters);
                         });
  return result;
}

// P(a beats b) under the model alone, over the data's items.
Matrix prior_pairs(const Candidate& candidate) {
  const Group all = all_items(candidate.model.size());
  const Matrix by_place = graded_pairwise(candidate.model, {all}, all);
  Matrix prior = by_place;
  for (const Item a : all)
    for (const Item b : all) prior[candidate.order[a]][candidate.order[b]] = by_place[a][b];
  return prior;
}

}  // namespace

double Likelihood::restructure(Candidate& cluster, Voters voters, const Clock& stage) {
  constexpr double proposal_share = 1e-3;  // Of the time limit, for one direct search.
  const Family family = cluster.model.family();
  const bool keeps_order = !options_.reference.empty();
  if (options_.shape || (keeps_order && family != Family::tree)) return 0;
  stage.spend(std::min(costs::marginal_term * std::pow(data_.items(), 3), stage.left()));
  if (stage.left() <= 0) return 0;

  const Matrix found = residuals(cluster, voters);
  const Matrix prior = prior_pairs(cluster);
  const Mixture alone{{{cluster.order, cluster.model}}};
  const double before = evaluate(alone, voters).value;
  const double missing = data_.items() / sum_of(data_.named);  // All items, over those that a voter names.
  const Cost limit{proposal_share * options_.seconds(), stage.guard().limit().memory_bytes};
  // The right amplification is unknown, so they are tried from the likeliest on.
  for (const double amplification : {1.0, 2.5, 1.6, 0.4, 4.0, 0.15}) {
    if (stage.left() <= 0) break;
    const Objective objective(completed_counts(sum_of(voters), prior, found, amplification * missing));
    const SearchOptions direct{family, keeps_order, false, limit, random_.bits()};
    const SearchResult proposed = search_structure(objective, cluster, direct, stage.guard());
    stage.spend(proposed.seconds);
    const Model& model = proposed.best.model;
    if (proposed.best.order == cluster.order && has_same_shape(model, cluster.model)) continue;

    std::vector<double> thetas = model.thetas();
    for (double& theta : thetas) theta = std::min(theta, flat_theta);
    Mixture trial{{{proposed.best.order, model.with_thetas(thetas).with_noise(cluster.model.noise())}}};
    Criterion rough = criterion(trial, voters);
    rough.fits_noise = false;  // The other clusters share it.
    rough.tolerance = least_structural_gain / 2;
    if (!unless_refused([&] { return tune(trial, rough, stage); }) ||
        trial.log_likelihood < before + least_structural_gain)
      continue;
    trial.clusters[0].weight = cluster.weight;
    cluster = trial.clusters[0];
    return trial.log_likelihood - before;
  }
  return 0;
}

}  // namespace mallownet

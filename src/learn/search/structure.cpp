#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/direct/steps.hpp"
#include "learn/search/residuals.hpp"
#include "learn/search/surrogate_search.hpp"
#include "learn/search/times.hpp"
#include "ranking/graded.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

// The direct search finds structures, given pairwise counts. The counts that the rows imply under the current
// model mostly echo that model, since it fills in all that a voter left open. So the residuals in them are
// amplified first, by about as much as is missing. That is no likelihood, so it only proposes.
namespace mallownet {
namespace {

// The pairwise counts of complete rankings under the model, moved by so many times the rows' residuals.
Statistics completed_counts(const Surrogate& surrogate, const Matrix& prior, const Matrix& residuals,
                            double amplification) {
  const double voters = sum_of(surrogate.voters());
  // This is the number of items over the number that a voter names.
  const double missing = voters * surrogate.items() / (sum_of(surrogate.mentions()) + 1e-300);
  Statistics result{voters, prior};
  std::ranges::transform(
      prior.cells(), residuals.cells(), result.beats.cells().begin(), [&](double share, double residual) {
        return std::clamp(voters * share + amplification * missing * residual, 0.0, voters);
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

// What the direct search takes even when it is given no time.
double least_seconds(const Objective& objective, Family family) {
  return family == Family::tree ? 6 * struct_by_dp_cost(objective, 32).seconds
                                : 3 * move_stages_seconds(objective);
}

}  // namespace

bool restructure(const Surrogate& surrogate, Candidate& current, const SearchOptions& options,
                 const StructureLikelihood& likelihood, double& seconds) {
  if (options.keeps_shape || (options.keeps_order && options.family != Family::tree)) return true;
  Random random(options.seed);
  SearchOptions direct = options;
  direct.limit.seconds *= costs::direct_step_share;
  for (bool gained = true; std::exchange(gained, false);) {
    seconds -= costs::marginal_term * std::pow(surrogate.items(), 3);
    if (seconds < 0) return false;
    const Matrix residuals = likelihood.residuals(current, seconds);
    const Matrix prior = prior_pairs(current);
    for (const double amplification : {1.0, 2.5, 1.6, 0.4, 4.0, 0.15}) {
      if (seconds < 0) return false;
      direct.seed = random.bits();
      const Objective objective(completed_counts(surrogate, prior, residuals, amplification));
      Candidate trial = search_structure(objective, current, direct, surrogate.budget()).best;
      seconds -= direct.limit.seconds + least_seconds(objective, options.family);
      if (trial.order == current.order && has_same_shape(trial.model, current.model)) continue;
      std::vector<double> thetas = trial.model.thetas();
      for (double& theta : thetas) theta = std::min(theta, 3.0);  // Past this the likelihood is flat.
      trial = {trial.order, trial.model.with_thetas(thetas).with_noise(current.model.noise()), -HUGE_VAL};
      likelihood.refit(trial, seconds);
      const double gain = trial.log_likelihood - current.log_likelihood;
      if (gain > 0) current = std::move(trial);
      gained = gain > (0.05 - 1e-5 * current.log_likelihood) * surrogate.unit();
      if (gained) break;
    }
  }
  return true;
}

bool search_structure(const Surrogate& surrogate, Candidate& current, const SearchOptions& options) {
  constexpr double most_evaluations = 60;
  const int cells = surrogate.cells_for(current.model);
  const double each = surrogate.pass_seconds(cells);
  const Surrogate fixed = surrogate.with_cells(cells);
  const auto residuals = [&](const Candidate& candidate, double& seconds) {
    seconds -= 3 * each;
    const Matrix densities = densities_of(candidate, cells);
    PairResiduals found(densities);
    return found.in_all(
        fixed.pass(densities, candidate.model.noise(), std::bind_front(&PairResiduals::add, &found)).times);
  };
  const auto refit = [&](Candidate& trial, double& seconds) {
    const StoppingRule stopping{0.02 * surrogate.unit(), std::min(seconds / each, most_evaluations)};
    seconds -= each * fit_surrogate_thetas(fixed, trial, stopping).evaluations;
  };
  double seconds = options.limit.seconds;
  refit(current, seconds);
  return restructure(fixed, current, options, {residuals, refit}, seconds);
}

}  // namespace mallownet

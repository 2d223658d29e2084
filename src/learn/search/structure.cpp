#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/direct/steps.hpp"
#include "learn/search/residuals.hpp"
#include "learn/search/surrogate_search.hpp"
#include "learn/search/times.hpp"
#include "ranking/graded.hpp"
#include "work/costs.hpp"

// The direct search finds structures, given pairwise counts. The counts that the rows imply under the current
// model mostly echo that model, since it fills in all that a voter left open. So the residuals in them are
// amplified first, by about as much as is missing. That is no likelihood, so it only proposes.
namespace mallownet {
namespace {

class Completion {
 public:
  Completion(const Surrogate& surrogate, const Candidate& current, Matrix residuals)
      : voters_(std::reduce(surrogate.voters().begin(), surrogate.voters().end())),
        missing_(voters_ * surrogate.items() /
                 (std::reduce(surrogate.mentions().begin(), surrogate.mentions().end()) + 1e-300)),
        prior_(residuals.rows(), residuals.rows()),
        residuals_(std::move(residuals)) {
    const Group all = all_items(surrogate.items());
    const Matrix by_place = graded_pairwise(current.model, {all}, all);
    for (const Item a : all)
      for (const Item b : all) prior_[current.order[a]][current.order[b]] = by_place[a][b];
  }

  Statistics amplified(double amplification) const {
    Statistics result{voters_, prior_};
    std::ranges::transform(
        prior_.cells(), residuals_.cells(), result.beats.cells().begin(), [&](double prior, double residual) {
          return std::clamp(voters_ * prior + amplification * missing_ * residual, 0.0, voters_);
        });
    return result;
  }

 private:
  double voters_;
  double missing_;  // The items, over those that a voter names.
  Matrix prior_;
  Matrix residuals_;
};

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
    const Completion completion(surrogate, current, likelihood.residuals(current, seconds));
    for (const double amplification : {1.0, 2.5, 1.6, 0.4, 4.0, 0.15}) {
      if (seconds < 0) return false;
      direct.seed = random.bits();
      const Objective objective(completion.amplified(amplification));
      Candidate trial = search_structure(objective, current, direct, surrogate.budget()).best;
      seconds -= direct.limit.seconds + least_seconds(objective, options.family);
      if (trial.order == current.order && has_same_shape(trial.model, current.model)) continue;
      std::vector<double> thetas = trial.model.thetas();
      for (double& theta : thetas) theta = std::min(theta, 3.0);  // Where there is still a derivative.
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

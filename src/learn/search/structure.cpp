#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/direct/steps.hpp"
#include "learn/search/steer.hpp"
#include "learn/search/surprises.hpp"
#include "learn/search/times.hpp"
#include "work/costs.hpp"

// The direct search finds structures, given pairwise counts. The counts that the rows imply under the current
// model mostly echo that model, since it fills in all that a voter left open. So the surprises in them are
// amplified first, by about as much as is missing. That is no likelihood, so it only proposes.
namespace mallownet {
namespace {

class Completion {
 public:
  Completion(const StandIn& stand_in, const Candidate& current)
      : voters_(std::reduce(stand_in.voters().begin(), stand_in.voters().end())),
        missing_(voters_ * stand_in.items() /
                 (std::reduce(stand_in.mentions().begin(), stand_in.mentions().end()) + 1e-300)) {
    const Matrix densities = densities_of(current, stand_in.cells_for(current.model));
    Surprises surprises(current, densities);
    const Pass pass = stand_in.pass(densities, std::bind_front(&Surprises::add, &surprises));
    prior_ = surprises.prior();
    surprises_ = surprises.in_all(pass.times);
  }

  Statistics amplified(double boldness) const {
    Statistics result{voters_, prior_};
    std::ranges::transform(prior_.cells(), surprises_.cells(), result.beats.cells().begin(),
                           [&](double prior, double surprise) {
                             return std::clamp(voters_ * prior + boldness * missing_ * surprise, 0.0, voters_);
                           });
    return result;
  }

 private:
  double voters_;
  double missing_;  // The items, over those that a voter names.
  Matrix prior_;
  Matrix surprises_;
};

}  // namespace

bool restructure(const StandIn& stand_in, Candidate& current, const SearchOptions& options, const Refit& refit) {
  constexpr double refit_share = 1.0 / 4;
  double seconds = options.limit.seconds;
  if (options.keeps_shape || (options.keeps_order && options.family != Family::tree)) return true;
  Random random(options.seed);
  SearchOptions direct = options;
  direct.limit.seconds *= costs::direct_step_share;
  for (bool gained = true; std::exchange(gained, false);) {
    seconds -= 3 * stand_in.pass_seconds(stand_in.cells_for(current.model)) +
               costs::marginal_term * std::pow(stand_in.items(), 3);
    if (seconds < 0) return false;
    const Completion completion(stand_in, current);
    for (const double boldness : {1.0, 2.5, 0.4, 6.0, 0.15}) {
      if (seconds < 0) return false;
      direct.seed = random.bits();
      const Objective objective(completion.amplified(boldness));
      Candidate trial = search_structure(objective, current, direct, stand_in.budget()).best;
      seconds -= direct.limit.seconds + (options.family == Family::tree ? 6 * struct_by_dp_cost(objective, 32).seconds : 3 * move_stages_seconds(objective));
      if (trial.order == current.order && has_same_shape(trial.model, current.model)) continue;
      std::vector<double> thetas = trial.model.thetas();
      for (double& theta : thetas) theta = std::min(theta, 3.0);  // Where there is still a slope.
      trial.model = trial.model.with_thetas(thetas);
      seconds -= refit(trial, refit_share * options.limit.seconds);
      const double gain = trial.log_likelihood - current.log_likelihood;
      if (getenv("DBG")) fprintf(stderr, "bold %g ll %.3f gain %.3f left %.2f\n", boldness, current.log_likelihood, gain, seconds);
      if (gain > 0) current = std::move(trial);
      gained = gain > 0.05 * stand_in.unit();
      if (gained) break;
    }
  }
  return true;
}

bool steer_structure(const StandIn& stand_in, Candidate& current, const SearchOptions& options) {
  const int cells = stand_in.cells_for(current.model);  // One grid, so that values compare.
  const double each = stand_in.pass_seconds(cells);
  const StandIn fixed = stand_in.with_cells(cells);
  const auto refit = [&](Candidate& trial, double seconds) {
    return each * steer_thetas(fixed, trial, {0.02 * stand_in.unit(), std::min(seconds / each, 60.0)}).evaluations;
  };
  SearchOptions rest = options;
  rest.limit.seconds -= refit(current, options.limit.seconds);
  return restructure(fixed, current, rest, refit);
}

}  // namespace mallownet

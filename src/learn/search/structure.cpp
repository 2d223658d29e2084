#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/direct/steps.hpp"
#include "learn/search/steer.hpp"
#include "learn/search/surprises.hpp"
#include "learn/search/times.hpp"
#include "ranking/graded.hpp"
#include "work/costs.hpp"

// The direct search finds structures, given pairwise counts. The counts that the rows imply under the current
// model mostly echo that model, since it fills in all that a voter left open. So the surprises in them are
// amplified first, by about as much as is missing. That is no likelihood, so it only proposes.
namespace mallownet {
namespace {

class Completion {
 public:
  Completion(const StandIn& stand_in, const Candidate& current, Matrix surprises)
      : voters_(std::reduce(stand_in.voters().begin(), stand_in.voters().end())),
        missing_(voters_ * stand_in.items() /
                 (std::reduce(stand_in.mentions().begin(), stand_in.mentions().end()) + 1e-300)),
        prior_(surprises.rows(), surprises.rows()),
        surprises_(std::move(surprises)) {
    const Group all = all_items(stand_in.items());
    const Matrix by_place = graded_pairwise(current.model, {all}, all);
    for (const Item a : all)
      for (const Item b : all) prior_[current.order[a]][current.order[b]] = by_place[a][b];
  }

  Statistics amplified(double boldness) const {
    Statistics result{voters_, prior_};
    std::ranges::transform(
        prior_.cells(), surprises_.cells(), result.beats.cells().begin(), [&](double prior, double surprise) {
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

// What the direct search takes even when it is given no time.
double least_seconds(const Objective& objective, Family family) {
  return family == Family::tree ? 6 * struct_by_dp_cost(objective, 32).seconds
                                : 3 * move_stages_seconds(objective);
}

}  // namespace

bool restructure(const StandIn& stand_in, Candidate& current, const SearchOptions& options,
                 const Judge& judge, double& seconds) {
  if (options.keeps_shape || (options.keeps_order && options.family != Family::tree)) return true;
  Random random(options.seed);
  SearchOptions direct = options;
  direct.limit.seconds *= costs::direct_step_share;
  for (bool gained = true; std::exchange(gained, false);) {
    seconds -= costs::marginal_term * std::pow(stand_in.items(), 3);
    if (seconds < 0) return false;
    const Completion completion(stand_in, current, judge.surprises(current, seconds));
    for (const double boldness : {1.0, 2.5, 1.6, 0.4, 4.0, 0.15}) {
      if (seconds < 0) return false;
      direct.seed = random.bits();
      const Objective objective(completion.amplified(boldness));
      Candidate trial = search_structure(objective, current, direct, stand_in.budget()).best;
      seconds -= direct.limit.seconds + least_seconds(objective, options.family);
      if (trial.order == current.order && has_same_shape(trial.model, current.model)) continue;
      std::vector<double> thetas = trial.model.thetas();
      for (double& theta : thetas) theta = std::min(theta, 3.0);  // Where there is still a slope.
      trial = {trial.order, trial.model.with_thetas(thetas).with_noise(current.model.noise()), -HUGE_VAL};
      judge.refit(trial, seconds);
      const double gain = trial.log_likelihood - current.log_likelihood;
      if (gain > 0) current = std::move(trial);
      gained = gain > (0.05 - 1e-5 * current.log_likelihood) * stand_in.unit();
      if (gained) break;
    }
  }
  return true;
}

bool steer_structure(const StandIn& stand_in, Candidate& current, const SearchOptions& options) {
  constexpr double most_evaluations = 60;
  const int cells = stand_in.cells_for(current.model);
  const double each = stand_in.pass_seconds(cells);
  const StandIn fixed = stand_in.with_cells(cells);
  const auto surprises = [&](const Candidate& candidate, double& seconds) {
    seconds -= 3 * each;
    const Matrix densities = densities_of(candidate, cells);
    Surprises found(densities);
    return found.in_all(
        fixed.pass(densities, candidate.model.noise(), std::bind_front(&Surprises::add, &found)).times);
  };
  const auto refit = [&](Candidate& trial, double& seconds) {
    const Patience patience{0.02 * stand_in.unit(), std::min(seconds / each, most_evaluations)};
    seconds -= each * steer_thetas(fixed, trial, patience).evaluations;
  };
  double seconds = options.limit.seconds;
  refit(current, seconds);
  return restructure(fixed, current, options, {surprises, refit}, seconds);
}

}  // namespace mallownet

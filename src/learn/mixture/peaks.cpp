#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "learn/mixture/em.hpp"
#include "support/sequences.hpp"
#include "work/parallel.hpp"

// A mixture has many peaks, and fresh starts of all its clusters seldom find the highest. So clusters are
// added one at a time, and then each trial restarts a single one and lets EM settle.
namespace mallownet {
namespace {

constexpr int trials_per_round = 4;
constexpr double usual_steps = 25;  // About what a trial takes to settle.

// The best of a round of trials. Each adds a cluster or else restarts one, and may then take so many steps.
MixtureState best_trial(const MixtureState& state, bool adds, double tolerance, double steps,
                        const Clock& stage, std::uint64_t seed) {
  const double each = std::min(steps * state.step_seconds(), stage.left() / trials_per_round);
  std::vector found(trials_per_round, state);
  std::vector<double> spent(trials_per_round);
  parallel_for(trials_per_round, [&](std::size_t t) {
    Random random(seed, t);
    const Clock own(stage.guard(), each);
    found[t].restart(adds ? state.size() : random.below(state.size()), random);
    found[t].climb(own, tolerance, adds ? -HUGE_VAL : state.log_likelihood);
    spent[t] = each - own.left() + state.step_seconds();
  });
  stage.spend(sum_of(spent));
  return std::move(*std::ranges::max_element(found, {}, &MixtureState::log_likelihood));
}

}  // namespace

bool search_clusters(const DistinctRows& rows, Voters voters, Mixture& mixture, const FitOptions& options,
                     const Clock& stage) {
  constexpr double trials_share = 1.0 / 80;  // Of the time limit,
  constexpr double steps_for_trials = 750;   // or so many steps if that is more.
  // A smaller gain is not worth a step, and the rounding of floats would blur it.
  const double rough = 0.02 + 2e-6 * sum_of(voters);
  const SignMatrix signs(rows, stage.guard());
  MixtureState state(signs, voters);
  for (const Candidate& cluster : mixture.clusters) state.set(state.size(), cluster);
  const auto keep = [&](MixtureState better) { mixture.clusters = (state = std::move(better)).clusters; };
  const bool is_whole = state.size() == options.clusters;
  Random random(options.seed);
  state.step();
  while (state.size() < options.clusters) {
    const Clock for_one = stage.share(0.5 / (options.clusters - state.size()));
    keep(best_trial(state, true, 10 * rough, 2 * usual_steps, for_one, random.bits()));
  }
  bool has_converged = state.climb(stage, rough);
  keep(state);
  if (is_whole) return has_converged;

  const int most_failures = 3 * options.clusters * std::min(rows.data->names.size(), 15);
  const Clock for_trials = stage.share(0.5).within(
      std::max(trials_share * options.seconds(), steps_for_trials * state.step_seconds()));
  for (int failures = 0;
       failures < most_failures && for_trials.left() > 2 * usual_steps * state.step_seconds();) {
    MixtureState best = best_trial(state, false, rough, 8 * usual_steps, for_trials, random.bits());
    failures = best.log_likelihood > state.log_likelihood + 5 * rough ? 0 : failures + trials_per_round;
    if (best.log_likelihood > state.log_likelihood) keep(std::move(best));
  }
  has_converged |= state.climb(stage, rough / 100);
  keep(state);
  return has_converged;
}

}  // namespace mallownet

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "learn/mixture/em.hpp"
#include "support/sequences.hpp"
#include "work/parallel.hpp"

// A mixture has many peaks, and fresh starts of all its clusters seldom find the highest. So clusters are
// added one at a time, and then each trial disturbs a single one and lets EM settle.
namespace mallownet {
namespace {

constexpr int trials_per_round = 4;
constexpr double usual_steps = 25;  // About what a trial takes to settle.

// A Mallows cluster about one to three random voters, in the family of the others.
Candidate newcomer(const MixtureState& state, Random& random) {
  const Candidate& parent = state.clusters()[random.below(state.size())];
  std::vector<double> sums(state.voters().size());
  std::partial_sum(state.voters().begin(), state.voters().end(), sums.begin());
  std::vector<float> picked(sums.size());
  for (int voters = 1 + random.below(3); voters > 0; --voters)
    ++picked[std::ranges::lower_bound(sums, random.uniform() * sums.back()) - sums.begin()];
  const int m = parent.model.size();
  const std::vector<double> thetas = parent.model.thetas();
  const Model usual = Model::mallows(m, std::clamp(sum_of(thetas) / thetas.size(), 2.0 / m, 1.0));
  Candidate fitted{parent.order, usual};
  state.signs().improve(fitted, picked, false);
  return {fitted.order, as_family(usual, parent.model.family()), 0, 0.5 / state.size()};
}

// Short moves are the likeliest, but any length can come up.
Candidate with_item_moved(Candidate cluster, Random& random) {
  const int m = cluster.model.size();
  const int from = random.below(m);
  const int distance = static_cast<int>(std::pow(m, std::pow(random.uniform(), 1.5)));
  const int step = from == 0 || (from + 1 < m && random.below(2) == 0) ? distance : -distance;
  move_item(cluster.order, from, std::clamp(from + step, 0, m - 1));
  return cluster;
}

// The best of a round of trials. Each adds a cluster, or else restarts one or moves an item in it, and may
// then take so many steps.
MixtureState best_trial(const MixtureState& state, bool adds, MixtureState::Run run, double steps,
                        const Clock& stage, std::uint64_t seed) {
  const double each = std::min(steps * state.step_seconds(), stage.left() / trials_per_round);
  std::vector found(trials_per_round, state);
  std::vector<double> spent(trials_per_round);
  parallel_for(trials_per_round, [&](std::size_t t) {
    Random random(seed, t);
    const Clock own(stage.guard(), each);
    const int k = adds ? state.size() : random.below(state.size());
    const bool moves = !adds && random.below(2) == 0;
    found[t].set(k, moves ? with_item_moved(state.clusters()[k], random) : newcomer(state, random));
    found[t].climb({run.tolerance, run.target, k}, own);
    spent[t] = each - own.left() + state.step_seconds();
  });
  stage.spend(sum_of(spent));
  return std::move(*std::ranges::max_element(found, {}, &MixtureState::log_likelihood));
}

}  // namespace

bool search_clusters(const DistinctRows& rows, Voters voters, Mixture& mixture, const FitOptions& options,
                     const Clock& stage) {
  constexpr double trials_share = 1.0 / 60;  // Of the time limit,
  constexpr double steps_for_trials = 1000;  // or so many steps if that is more.
  const double rough =
      0.02 + 2e-6 * sum_of(voters);  // A gain that is not worth a step. Floats blur smaller ones.
  const SignMatrix signs(rows, stage.guard());
  MixtureState state(signs, voters);
  for (const Candidate& cluster : mixture.clusters) state.set(state.size(), cluster);
  const auto keep = [&](MixtureState better) { mixture.clusters = (state = std::move(better)).clusters(); };
  const bool is_whole = state.size() == options.clusters;
  Random random(options.seed);
  state.step();
  while (state.size() < options.clusters) {
    const Clock for_one = stage.share(0.5 / (options.clusters - state.size()));
    keep(best_trial(state, true, {10 * rough}, 2 * usual_steps, for_one, random.bits()));
  }
  bool has_converged = state.climb({rough}, stage);
  keep(state);
  if (is_whole) return has_converged;

  const int most_failures = 4 * options.clusters * std::min(rows.data->names.size(), 15);
  const Clock for_trials = stage.share(0.5).within(
      std::max(trials_share * options.seconds(), steps_for_trials * state.step_seconds()));
  for (int failures = 0;
       failures < most_failures && for_trials.left() > 2 * usual_steps * state.step_seconds();) {
    MixtureState best =
        best_trial(state, false, {rough, state.log_likelihood()}, 8 * usual_steps, for_trials, random.bits());
    failures = best.log_likelihood() > state.log_likelihood() + 5 * rough ? 0 : failures + trials_per_round;
    if (best.log_likelihood() > state.log_likelihood()) keep(std::move(best));
  }
  has_converged |= state.climb({rough / 100}, stage);
  keep(state);
  return has_converged;
}

}  // namespace mallownet

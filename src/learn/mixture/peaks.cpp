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

// A cluster about a few random voters: enough of them to name each item a few times.
Component newcomer(const MixtureState& state, Random& random) {
  const Component& parent = state.components()[random.below(state.size())];
  std::vector<double> sums(state.voters().size());
  std::partial_sum(state.voters().begin(), state.voters().end(), sums.begin());
  const double coverage = state.method().coverage();
  const double count = coverage == 1 ? 1 + random.below(3) : (3 + 10 * random.uniform()) / coverage;
  std::vector<float> picked(sums.size());
  for (int voter = 0; voter < count; ++voter)
    ++picked[std::ranges::lower_bound(sums, random.uniform() * sums.back()) - sums.begin()];
  const Model& model = parent.candidate.model;
  const std::vector<double> thetas = model.thetas();
  const double mean = sum_of(thetas) / thetas.size();
  const Model usual = Model::mallows(model.size(), std::clamp(mean, 2.0 / model.size(), 1.0));
  Candidate candidate{parent.candidate.order, usual.with_noise(model.noise())};
  state.method().improve(candidate, picked, false);
  return {{candidate.order, as_family(usual, model.family()).with_noise(model.noise())}, 0.5 / state.size()};
}

Component with_item_moved(Component component, Random& random) {
  const int m = component.candidate.model.size();
  const int from = random.below(m);
  const int distance = static_cast<int>(std::pow(m, std::pow(random.uniform(), 1.5)));
  const int step = from == 0 || (from + 1 < m && random.below(2) == 0) ? distance : -distance;
  move_item(component.candidate.order, from, std::clamp(from + step, 0, m - 1));
  return component;
}

// Returns the cluster that it changed.
int disturb(MixtureState& state, bool adds, Random& random) {
  const int k = adds ? state.size() : random.below(state.size());
  const double choice = random.uniform();
  if (!adds && choice < 0.5) {
    state.set(k, with_item_moved(state.components()[k], random));
  } else if (choice < 0.75 || state.method().coverage() < 1) {
    state.set(k, newcomer(state, random));
  } else {  // Another cluster splits in two.
    const int other = random.below(state.size());
    Component half = state.components()[other];
    half.weight /= 2;
    state.set(other, half);
    state.set(k, with_item_moved(with_item_moved(half, random), random));
  }
  return k;
}

// The best of a few trials. A trial may spend `each`.
MixtureState best_trial(const MixtureState& state, bool adds, int trials, MixtureState::Run run, double each,
                        double& seconds, std::uint64_t seed) {
  std::vector<MixtureState> found(trials, state);
  std::vector<double> left(trials, each);
  parallel_for(trials, [&](std::size_t t) {
    Random random(seed, t);
    MixtureState::Run own = run;
    own.held = disturb(found[t], adds, random);
    found[t].climb(own, left[t]);
  });
  for (const double rest : left) seconds -= each - rest + state.step_seconds();
  return std::move(*std::ranges::max_element(found, {}, &MixtureState::log_likelihood));
}

}  // namespace

bool search_clusters(MixtureState& state, int clusters, double seconds, double spare, std::uint64_t seed) {
  constexpr double usual_steps = 25;
  Random random(seed);
  const double voters = sum_of(state.voters());
  const double unit = std::min(voters / state.voters().size(), 1.0);
  const double rough = 0.02 * unit + 2e-6 * voters;
  const double for_each = seconds / 2 / std::max(clusters - state.size(), 1);
  while (state.size() < clusters) {
    const double step = state.step_seconds() * (state.size() + 1) / state.size();
    const int trials =
        static_cast<int>(std::clamp(for_each / (usual_steps * step), 1.0, 1.0 * trials_per_round));
    state = best_trial(state, true, trials, {10 * rough}, std::min(for_each / trials, 2 * usual_steps * step),
                       seconds, random.bits());
  }
  bool has_converged = state.climb({rough}, seconds);

  const int most_failures = 4 * clusters * std::min(state.cluster(0).model.size(), 15);
  spare = std::min(spare, seconds / 2);
  seconds -= spare;
  for (int failures = 0; failures < most_failures && spare > trials_per_round * 10 * state.step_seconds();) {
    MixtureState best = best_trial(state, false, trials_per_round, {rough, state.log_likelihood()},
                                   std::min(spare / trials_per_round, 8 * usual_steps * state.step_seconds()),
                                   spare, random.bits());
    failures = best.log_likelihood() > state.log_likelihood() + 5 * rough ? 0 : failures + trials_per_round;
    if (best.log_likelihood() > state.log_likelihood()) state = std::move(best);
  }
  const double for_finish = 300 * state.step_seconds();
  if (for_finish < seconds) has_converged = state.climb({rough / 100}, seconds);
  return has_converged;
}

}  // namespace mallownet

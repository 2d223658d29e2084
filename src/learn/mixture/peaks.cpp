#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "learn/mixture/em.hpp"
#include "work/parallel.hpp"

// A mixture has many peaks, and fresh starts of all its clusters seldom find the highest. So clusters are
// added one at a time, and then each trial disturbs a single one and lets EM settle.
namespace mallownet {
namespace {

constexpr int trials_per_round = 4;

// A cluster about a few random voters: enough of them to name each item a few times.
Component newcomer(const Blend& blend, Random& random) {
  const Component& parent = blend.components()[random.below(blend.size())];
  std::vector<double> sums(blend.voters().size());
  std::partial_sum(blend.voters().begin(), blend.voters().end(), sums.begin());
  const double coverage = blend.method().coverage();
  const double count = coverage == 1 ? 1 + random.below(3) : (3 + 10 * random.uniform()) / coverage;
  std::vector<float> picked(sums.size());
  for (int voter = 0; voter < count; ++voter)
    ++picked[std::ranges::lower_bound(sums, random.uniform() * sums.back()) - sums.begin()];
  const Model& model = parent.candidate.model;
  const std::vector<double> thetas = model.thetas();
  const double mean = std::reduce(thetas.begin(), thetas.end()) / static_cast<double>(thetas.size());
  const Model usual = Model::mallows(model.size(), std::clamp(mean, 2.0 / model.size(), 1.0));
  Candidate candidate{parent.candidate.order, usual.with_noise(model.noise())};
  blend.method().improve(candidate, picked, false);
  return {{candidate.order, as_family(usual, model.family()).with_noise(model.noise())}, 0.5 / blend.size()};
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
int disturb(Blend& blend, bool adds, Random& random) {
  const int k = adds ? blend.size() : random.below(blend.size());
  const double choice = random.uniform();
  if (!adds && choice < 0.5) {
    blend.set(k, with_item_moved(blend.components()[k], random));
  } else if (choice < 0.75 || blend.method().coverage() < 1) {
    blend.set(k, newcomer(blend, random));
  } else {  // Another cluster splits in two.
    const int other = random.below(blend.size());
    Component half = blend.components()[other];
    half.weight /= 2;
    blend.set(other, half);
    blend.set(k, with_item_moved(with_item_moved(half, random), random));
  }
  return k;
}

// The best of a few trials. A trial may spend `each`.
Blend best_trial(const Blend& blend, bool adds, int trials, Blend::Run run, double each, double& seconds,
                 std::uint64_t seed) {
  std::vector<Blend> found(trials, blend);
  std::vector<double> left(trials, each);
  parallel_for(trials, [&](std::size_t t) {
    Random random(seed, t);
    Blend::Run own = run;
    own.held = disturb(found[t], adds, random);
    found[t].climb(own, left[t]);
  });
  for (const double rest : left) seconds -= each - rest + blend.step_seconds();
  return std::move(*std::ranges::max_element(found, {}, &Blend::log_likelihood));
}

}  // namespace

bool search_clusters(Blend& blend, int clusters, double seconds, double spare, std::uint64_t seed) {
  constexpr double usual_steps = 25;
  Random random(seed);
  const double voters = std::reduce(blend.voters().begin(), blend.voters().end());
  const double unit = std::min(voters / static_cast<double>(blend.voters().size()), 1.0);
  const double rough = 0.02 * unit + 2e-6 * voters;
  const double for_each = seconds / 2 / std::max(clusters - blend.size(), 1);
  while (blend.size() < clusters) {
    const double step = blend.step_seconds() * (blend.size() + 1) / blend.size();
    const int trials =
        static_cast<int>(std::clamp(for_each / (usual_steps * step), 1.0, 1.0 * trials_per_round));
    blend = best_trial(blend, true, trials, {10 * rough}, std::min(for_each / trials, 2 * usual_steps * step),
                       seconds, random.bits());
  }
  bool has_converged = blend.climb({rough}, seconds);

  const int patience = 4 * clusters * std::min(blend.components()[0].candidate.model.size(), 15);
  spare = std::min(spare, seconds / 2);
  seconds -= spare;
  for (int failures = 0; failures < patience && spare > trials_per_round * 10 * blend.step_seconds();) {
    Blend best = best_trial(blend, false, trials_per_round, {rough, blend.log_likelihood()},
                            std::min(spare / trials_per_round, 8 * usual_steps * blend.step_seconds()), spare,
                            random.bits());
    failures = best.log_likelihood() > blend.log_likelihood() + 5 * rough ? 0 : failures + trials_per_round;
    if (best.log_likelihood() > blend.log_likelihood()) blend = std::move(best);
  }
  const double for_finish = 300 * blend.step_seconds();
  if (for_finish < seconds) has_converged = blend.climb({rough / 100}, seconds);
  return has_converged;
}

}  // namespace mallownet

#include "estimate/selection_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "estimate/gibbs.hpp"
#include "estimate/particles.hpp"
#include "mallownet/error.hpp"
#include "support/sequences.hpp"

// Pilot rounds come first, each with twice the particles of the one before. Their draws teach the guide what
// is usual, and their estimates are thrown away. The first pilots flatten the model, so that the guide finds
// the bulk of the posterior before it narrows on it. Half of a round's runs start from the top of the ranking
// and half from the bottom. The two ends overlook different regions, which then shows as scatter.
namespace mallownet {
namespace {

constexpr double pilots_share = 0.16;  // Of the particles.

// The cap on a pair's cost in each pilot. It starts where an item still roams over all the ranks.
std::vector<double> pilot_caps(int items, double steepest) {
  constexpr double rise = 2.5;
  constexpr int most_flattened = 8;
  constexpr int least_pilots = 4;
  const double span = std::log(std::max(steepest * items / 4, 1.0));
  const int flattened = std::min(static_cast<int>(std::ceil(span / std::log(rise))), most_flattened);
  std::vector<double> caps(std::max(flattened + 2, least_pilots), steepest);
  for (int round = 0; round < flattened; ++round)
    caps[round] *= std::exp(span * (round - flattened) / flattened);
  return caps;
}

}  // namespace

SamplerCost selection_cost(const PartialOrder& evidence) {
  constexpr double usual_pilots = 5;
  const Cost guide = Guide::cost(evidence, run_count);
  const Cost particle = particle_cost(evidence.size());
  // The guide passes no messages along reports, so they need more particles to find what it undervalues.
  const double fewest = evidence.reports().empty() ? 4 : 128;
  return {
      {(usual_pilots + 1) * guide.seconds + usual_pilots * run_count * particle.seconds, guide.memory_bytes},
      particle,
      fewest};
}

Runs sample_by_selection(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                         const Budget& budget) {
  constexpr double largest_penalty = 1e12;  // A sum of centred penalties then keeps four decimals.
  const Relations relations(evidence);
  const PairCosts costs(model, relations);
  if (costs.steepest() * model.size() * model.size() > largest_penalty)
    throw LimitError(fmt::format("a theta of {:.3g} is too large to estimate with on {} items",
                                 costs.steepest(), model.size()));

  const std::vector<double> caps = pilot_caps(model.size(), costs.steepest());
  const Cost of_guide = Guide::cost(evidence, run_count);
  const double seconds =
      std::max(request.seconds - (caps.size() + 1) * of_guide.seconds, request.seconds / 2);
  const double particles = selection_cost(evidence).particles((1 - pilots_share) * seconds, budget);

  Guide guide(costs, relations);
  std::vector<Ranking> usual;
  Random seeds(request.seed);
  const auto round = [&](double cap, double count, std::size_t draws, bool sets_apart) {
    guide.learn(usual, cap);
    budget.advance(of_guide.seconds);
    return make_runs(seeds.bits(), count, [&](std::size_t index, Random& random) {
      Run run = run_particles(guide, index % 2 == 0 ? from_top : from_bottom, count, draws, random, budget);
      Gibbs gibbs(costs, relations);
      for (Ranking& draw : run.draws) {
        for (Item item = 0; sets_apart && item < model.size(); ++item) gibbs.move(draw, item, random);
        budget.check();
      }
      return run;
    });
  };
  for (int halvings = int_size(caps); const double cap : caps)
    usual = transformed(
        round(cap, std::max(std::ldexp(pilots_share * particles, -halvings--), 1.0), 1, false).draws,
        [](const std::vector<Ranking>& draws) { return draws[0]; });
  return round(HUGE_VAL, particles, request.draws, request.for_user);
}

}  // namespace mallownet

#include "estimate/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "estimate/particles.hpp"
#include "estimate/peaks.hpp"
#include "mallownet/error.hpp"

namespace mallownet {
namespace {

constexpr double last_pilot_share = 0.08;  // Of the time. Each earlier one has half as many particles.
constexpr double restart_share = 0.3;
constexpr int most_retries = 4;

// The cap on a pair's cost in each round before the last. It starts where an item still roams over all the
// ranks.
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

Cost guide_cost(const PartialOrder& evidence) {
  std::size_t comparisons = 0;
  for (const Chain& chain : evidence.chains())
    for (std::size_t g = 1; g < chain.size(); ++g) comparisons += chain[g - 1].size() * chain[g].size();
  return Guide::cost(evidence.size(), comparisons, run_count);
}

// Runs that differ by orders of magnitude have missed the rare ones that carry the mean. And no run is much
// too high, so a result well below an earlier round's has lost something.
bool is_sound(const Round& last, double log_found_before) {
  constexpr double widest_spread = 1;
  constexpr double largest_error = 0.45;
  const auto [value, error] = last.estimate;
  return std::ranges::min(spreads(last.logs)) < widest_spread && error < largest_error &&
         value + 3 * error > log_found_before;
}

}  // namespace

Cost least_sampling_cost(const Model& model, const PartialOrder& evidence) {
  constexpr double usual_pilots = 7;
  const Cost guide = guide_cost(evidence);
  const Cost particle = particle_cost(model.size());
  return {(usual_pilots + 1) * guide.seconds +
              run_count * (usual_pilots + Islands::least_particles) * particle.seconds,
          2 * guide.memory_bytes + run_count * Islands::least_particles * particle.memory_bytes};
}

Sampled sample_in_rounds(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                         const Budget& budget) {
  constexpr double largest_penalty = 1e12;  // A sum of centred penalties then keeps four decimals.
  const Relations relations(evidence);
  const PairCosts costs(model, relations);
  const double steepest = costs.steepest();
  if (steepest * model.size() * model.size() > largest_penalty)
    throw LimitError(
        fmt::format("a theta of {:.3g} is too large to estimate with on {} items", steepest, model.size()));

  const std::vector<double> caps = pilot_caps(model.size(), steepest);
  const auto round_count = static_cast<double>(caps.size() + 1);
  Islands islands(costs, relations, guide_cost(evidence), round_count, request.seconds, request.seed, budget);
  Peaks peaks(islands);
  double log_found = -HUGE_VAL;
  double log_highest = -HUGE_VAL;
  const auto note = [&](const Round& round) {
    log_found = std::max(log_found, round.estimate.log_probability - 5 * round.estimate.standard_error);
    log_highest = std::max(log_highest, round.estimate.log_probability);
    peaks.add(round);
  };

  double pilot_particles = std::ldexp(2 * last_pilot_share * islands.particles_within(request.seconds),
                                      -static_cast<int>(caps.size()));
  for (const double cap : caps) {
    const Round pilot = islands.run(cap, std::max(pilot_particles, 1.0));
    if (cap == steepest) note(pilot);
    pilot_particles *= 2;
  }
  constexpr double least_patience = 1;  // In seconds, so that a small effort is seldom refused.
  const double patience = request.insists ? std::max(2 * request.seconds, least_patience) : 0;
  const bool found_best_peak = peaks.restart(restart_share * request.seconds, patience);

  double seconds = std::max(request.seconds - islands.seconds_spent(), request.seconds / 2);
  for (int retry = 0;; ++retry) {
    peaks.gather();
    Round last = islands.run(steepest, islands.particles_within(seconds), request.draws);
    const bool trusted = found_best_peak && is_sound(last, log_found);
    note(last);
    // By Markov's inequality, for each of the rounds that might have been the highest.
    const double log_lower_bound = log_highest + std::log(bound_risk / (round_count + most_retries));
    // Runs that differ over a peak mostly agree once they have all learned of it.
    const bool is_settled = trusted && (!peaks.are_likely() || last.estimate.standard_error < 0.05);
    if (is_settled || !found_best_peak || retry == most_retries || islands.seconds_spent() > patience)
      return {last.estimate, trusted, log_lower_bound, last.logs, std::move(last.draws)};
    seconds = std::min(2 * islands.seconds_spent(), patience);
  }
}

}  // namespace mallownet

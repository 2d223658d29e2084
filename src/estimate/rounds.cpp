#include "estimate/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "estimate/particles.hpp"
#include "mallownet/error.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

constexpr double least_particles = 4;
constexpr double last_pilot_share = 0.1;  // Of the last round's particles. Each earlier one has half as many.
constexpr int most_retries = 4;

double steepest_theta(const Model& model) {
  return std::ranges::max(model.nodes(), {}, &Model::Node::theta).theta;
}

// The cap on theta in each round before the last. It starts where an item still roams over all the ranks.
std::vector<double> pilot_caps(const Model& model) {
  constexpr double rise = 2.5;
  constexpr int most_flattened = 8;
  constexpr int least_pilots = 4;
  const double steepest = steepest_theta(model);
  const double span = std::log(std::max(steepest * model.size() / 4, 1.0));
  const int flattened = std::min(static_cast<int>(std::ceil(span / std::log(rise))), most_flattened);
  std::vector<double> caps(std::max(flattened + 2, least_pilots), steepest);
  for (int round = 0; round < flattened; ++round)
    caps[round] *= std::exp(span * (round - flattened) / flattened);
  return caps;
}

Cost guide_cost(const Model& model, const PartialOrder& evidence) {
  std::size_t comparisons = 0;
  for (const Chain& chain : evidence.chains())
    for (std::size_t g = 1; g < chain.size(); ++g) comparisons += chain[g - 1].size() * chain[g].size();
  return Guide::cost(model.size(), comparisons, run_count);
}

// Runs that differ by orders of magnitude have missed the rare ones that carry the mean. And no run is much
// too high, so a result well below an earlier round's has lost something.
bool is_sound(const Sampled& last, double log_found_before) {
  constexpr double widest_spread = 1;
  constexpr double largest_error = 0.45;
  const auto [value, error] = last.estimate;
  return std::ranges::min(spreads(last.log_weights)) < widest_spread && error < largest_error &&
         value + 3 * error > log_found_before;
}

class Rounds {
 public:
  Rounds(const Model& model, const PartialOrder& evidence, std::uint64_t seed, const Budget& budget)
      : relations_(evidence),
        guide_(model, relations_),
        guide_cost_(guide_cost(model, evidence)),
        particle_(particle_cost(model.size())),
        seed_(seed),
        budget_(budget) {}

  // Each run gets a fixed share of the memory, since the result must not depend on the thread count.
  double particles_within(double seconds) const {
    const double bytes = budget_.limit().memory_bytes - guide_cost_.memory_bytes;
    return std::max(std::min(seconds / particle_.seconds, bytes / particle_.memory_bytes) / run_count,
                    least_particles);
  }

  double guide_seconds() const { return guide_cost_.seconds; }
  double seconds_spent() const { return seconds_spent_; }

  Sampled run(double cap, double particles, std::size_t draws) {
    guide_.learn(lessons_, cap);
    budget_.advance(guide_cost_.seconds);
    Sampled round;
    parallel_for(run_count, [&](std::size_t index) {
      Random random(seed_, streams_ + index);
      Run run = run_particles(guide_, end_of_run(index), particles, std::max<std::size_t>(draws, 1), random,
                              budget_);
      round.log_weights[index] = run.log_probability;
      round.draws[index] = std::move(run.draws);
    });
    streams_ += run_count;
    seconds_spent_ += guide_cost_.seconds + run_count * particles * particle_.seconds;
    lessons_.clear();
    for (const std::vector<Ranking>& drawn : round.draws) lessons_.push_back(drawn.front());
    round.estimate = pooled(round.log_weights);
    // What is worth less than a particle can escape every run unseen.
    round.estimate.standard_error = std::hypot(round.estimate.standard_error, 0.25 / particles);
    return round;
  }

 private:
  Relations relations_;
  Guide guide_;
  Cost guide_cost_;
  Cost particle_;
  std::uint64_t seed_;
  const Budget& budget_;
  std::vector<Ranking> lessons_;
  std::uint64_t streams_ = 0;
  double seconds_spent_ = 0;
};

}  // namespace

Cost least_sampling_cost(const Model& model, const PartialOrder& evidence) {
  const Cost guide = guide_cost(model, evidence);
  const Cost particle = particle_cost(model.size());
  const auto pilots = static_cast<double>(pilot_caps(model).size());
  return {(pilots + 1) * guide.seconds + run_count * (pilots + least_particles) * particle.seconds,
          guide.memory_bytes + run_count * least_particles * particle.memory_bytes};
}

Sampled sample_in_rounds(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                         const Budget& budget) {
  constexpr double largest_penalty = 1e12;  // A sum of tolls then keeps four decimals.
  const double steepest = steepest_theta(model);
  if (steepest * model.size() * model.size() > largest_penalty)
    throw LimitError(
        fmt::format("a theta of {:.3g} is too large to estimate with on {} items", steepest, model.size()));

  Rounds rounds(model, evidence, request.seed, budget);
  const std::vector<double> caps = pilot_caps(model);
  const double to_sample = request.seconds - static_cast<double>(caps.size() + 1) * rounds.guide_seconds();
  double particles = rounds.particles_within(to_sample / (1 + 2 * last_pilot_share));

  double log_found = -HUGE_VAL;
  double log_highest = -HUGE_VAL;
  const auto note = [&](const Estimate& estimate) {
    log_found = std::max(log_found, estimate.log_probability - 5 * estimate.standard_error);
    log_highest = std::max(log_highest, estimate.log_probability);
  };
  double pilot_particles = std::ldexp(2 * last_pilot_share * particles, -static_cast<int>(caps.size()));
  for (const double cap : caps) {
    const Sampled pilot = rounds.run(cap, std::max(pilot_particles, 1.0), 0);
    if (cap == steepest) note(pilot.estimate);
    pilot_particles *= 2;
  }

  constexpr double least_patience = 1;  // In seconds, so that a small effort is seldom refused.
  const double patience = request.insists ? std::max(2 * request.seconds, least_patience) : 0;
  for (int retry = 0;; ++retry) {
    Sampled last = rounds.run(steepest, particles, request.draws);
    last.trusted = is_sound(last, log_found);
    note(last.estimate);
    // By Markov's inequality, for each of the rounds that might have been the highest.
    last.log_lower_bound =
        log_highest + std::log(bound_risk / static_cast<double>(caps.size() + 1 + most_retries));
    if (last.trusted || retry == most_retries || rounds.seconds_spent() > patience) return last;
    particles = std::max(particles, rounds.particles_within(std::min(2 * rounds.seconds_spent(), patience)));
  }
}

}  // namespace mallownet

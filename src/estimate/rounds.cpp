#include "estimate/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

#include "estimate/particles.hpp"
#include "estimate/runs.hpp"
#include "mallownet/error.hpp"
#include "numeric/random.hpp"
#include "support/sequences.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// Each has runs from both ends.
int count_islands(const Cost& one, double seconds, double memory_bytes) {
  constexpr double trifle = 5e-3;
  const Cost room{std::max(seconds / 4, trifle), memory_bytes / 4};
  int islands = run_count / 2;
  while (islands > 1 && !Cost{islands * one.seconds, islands * one.memory_bytes}.fits(room)) islands /= 2;
  return islands;
}

/// One round of runs.
struct Round {
  ByRun logs{};
  std::array<std::vector<Ranking>, run_count> draws{};
  Estimate estimate{};
};

/// The runs, in groups that each share a guide. A guide learns from its own island's last draws, so the
/// islands go wrong independently.
class Islands {
 public:
  static constexpr double least_particles = 4;

  /// There are as many as can learn `rounds` times in a small part of `seconds`.
  Islands(const PairCosts& costs, const Relations& relations, const Cost& one_guide, double rounds,
          double seconds, std::uint64_t seed, const Budget& budget)
      : training_draws_(count_islands({rounds * one_guide.seconds, one_guide.memory_bytes}, seconds,
                                      budget.limit().memory_bytes)),
        particle_(particle_cost(costs.model().size())),
        seed_(seed),
        budget_(budget) {
    while (guides_.size() < training_draws_.size()) guides_.emplace_back(costs, relations);
    guides_cost_ = {size() * one_guide.seconds, size() * one_guide.memory_bytes};
  }

  std::size_t size() const { return guides_.size(); }
  std::size_t island_of(std::size_t run) const { return run * size() / run_count; }
  const Guide& any_guide() const { return guides_[0]; }
  /// The draws that each island learns from next.
  std::vector<std::vector<Ranking>>& training_draws() { return training_draws_; }
  Random fresh_random() { return Random(seed_, streams_++); }

  double seconds_for(double particles) const {
    return guides_cost_.seconds + run_count * particles * particle_.seconds;
  }
  /// For each run of a round that takes so long.
  // Each run gets a fixed share of the memory, since the result must not depend on the thread count.
  double particles_within(double seconds) const {
    const double by_time = (seconds - guides_cost_.seconds) / particle_.seconds;
    const double by_memory =
        (budget_.limit().memory_bytes - guides_cost_.memory_bytes) / particle_.memory_bytes;
    return std::max(std::min(by_time, by_memory) / run_count, least_particles);
  }

  double seconds_spent() const { return seconds_spent_; }

  /// No pair costs more than `cap` in it.
  Round run(double cap, double particles, std::size_t draws = 0) {
    parallel_for(size(), [&](std::size_t island) { guides_[island].learn(training_draws_[island], cap); });
    budget_.advance(guides_cost_.seconds);
    Round round;
    parallel_for(run_count, [&](std::size_t index) {
      Random random(seed_, streams_ + index);
      Run run = run_particles(guides_[island_of(index)], end_of_run(index), particles, draws + size(), random,
                              budget_);
      round.logs[index] = run.log_probability;
      round.draws[index] = std::move(run.draws);
    });
    streams_ += run_count;
    seconds_spent_ += seconds_for(particles);

    for (std::vector<Ranking>& training_draws : training_draws_) training_draws.clear();
    for (int run = 0; run < run_count; ++run)
      for (std::vector<Ranking>& drawn = round.draws[run]; drawn.size() > draws; drawn.pop_back())
        training_draws_[island_of(run)].push_back(std::move(drawn.back()));
    round.estimate = pooled(round.logs);
    // What is worth less than a particle can escape every run unseen.
    round.estimate.standard_error = std::hypot(round.estimate.standard_error, 0.25 / particles);
    return round;
  }

 private:
  std::vector<Guide> guides_;
  std::vector<std::vector<Ranking>> training_draws_;
  Cost guides_cost_;
  Cost particle_;
  std::uint64_t seed_;
  const Budget& budget_;
  std::uint64_t streams_ = 0;
  double seconds_spent_ = 0;
};

constexpr double negligible = 7;   // In ln P, below the best find.
constexpr double same_height = 3;  // A restart cannot tell apart peaks that are this close in ln P.

// It obeys the evidence, and each chain moves at a pace of its own. A model's draws are far more alike than
// these.
Ranking random_start(const Guide& guide, Random& random) {
  constexpr double wander = 0.25;  // The logarithm of the pace varies by this from item to item.
  std::vector<double> log_pace(guide.size());
  std::vector<double> time(guide.size());
  for (double& pace : log_pace) pace = random.normal();
  for (const Item item : guide.winners_first()) {
    time[item] += std::exp(log_pace[item]);
    for (const Item follower : guide.course(from_top).followers[item]) {
      time[follower] = std::max(time[follower], time[item]);
      log_pace[follower] = std::sqrt(1 - wander * wander) * log_pace[item] + wander * random.normal();
    }
  }
  Ranking ranking = guide.winners_first();
  std::ranges::stable_sort(ranking, {}, [&](Item item) { return time[item]; });
  return ranking;
}

/// The peaks of the posterior that the islands have found.
///
/// A guide is accurate near the draws that it learned from, and where a single chain moves away from them. It
/// misses rankings that are likely only if two chains move at once. So with long chains the posterior has
/// several local maxima, and all runs of an island can stay on a minor one. A restart looks for the others:
/// it is a few short rounds from random rankings.
class Peaks {
 public:
  explicit Peaks(Islands& islands) : islands_(islands) {}

  /// Whether two or more long chains hold most of the items that are in any chain.
  bool are_likely() const {
    constexpr int long_chain = 8;
    int count = 0;
    int excess = 0;
    for (const int length : islands_.any_guide().strands()) {
      count += length >= long_chain;
      excess += length >= long_chain ? length : length > 1 ? -length : 0;
    }
    return count > 1 && excess > 0;
  }

  /// Notes where each island has ended a round under the true model. Returns the best run of each.
  std::vector<double> add(const Round& round) {
    std::vector<double> heights(islands_.size(), -HUGE_VAL);
    for (int run = 0; run < run_count; ++run) {
      double& height = heights[islands_.island_of(run)];
      height = std::max(height, round.logs[run]);
    }
    for (auto height = heights.begin(); const std::vector<Ranking>& draws : islands_.training_draws()) {
      Find& find = finds_.emplace_back(Find{*height++, draws, std::vector<double>(draws[0].size())});
      for (const Ranking& draw : draws)
        for (int rank = 0; const Item item : draw) find.mean_ranks[item] += rank++ / double{run_count};
    }

    std::ranges::stable_sort(finds_, std::greater(), &Find::log_probability);
    std::erase_if(finds_, [best = finds_[0].log_probability](const Find& find) {
      return find.log_probability < best - negligible;
    });
    return heights;
  }

  /// Restarts for about `seconds` unless the first restarts all agree. Among long chains it goes on, for up
  /// to `patience`, until enough restarts have been out and several have reached the best peak. Returns false
  /// if not.
  bool restart(double seconds, double patience) {
    constexpr int steps = 3;
    constexpr double first_particles = 8;
    constexpr std::size_t most_restarts = 256;
    const bool in_doubt = are_likely();
    const std::size_t to_agree = in_doubt ? 16 : 1;
    const std::size_t least_restarts = in_doubt ? 48 : 0;
    const std::size_t least_arrivals = in_doubt ? 3 : 0;

    const double start = islands_.seconds_spent();
    std::vector<double> heights;
    while (true) {
      const auto arrivals = static_cast<std::size_t>(std::ranges::count_if(
          heights, [&](double height) { return height > finds_[0].log_probability - same_height; }));
      if (arrivals == heights.size() && arrivals >= to_agree) return true;
      const bool suffices = heights.size() >= least_restarts && arrivals >= least_arrivals;
      // Restarts that keep missing the best peak get more particles.
      const double particles =
          suffices ? first_particles
                   : std::ldexp(first_particles, static_cast<int>(heights.size() / least_restarts) * 2);
      const double next_ends = islands_.seconds_spent() - start + steps * islands_.seconds_for(particles);
      if (next_ends > (suffices ? seconds : patience) || heights.size() >= most_restarts) return suffices;

      Random random = islands_.fresh_random();
      for (std::vector<Ranking>& training_draws : islands_.training_draws())
        training_draws = {random_start(islands_.any_guide(), random)};
      Round round;
      for (int step = 0; step < steps; ++step) round = islands_.run(HUGE_VAL, particles);
      append(heights, add(round));
      if (!suffices && heights.size() >= least_restarts) measure_again(2 * particles);
    }
  }

  /// Gives every island training draws from the best peak. In each but the first, half come from the peak
  /// that lies farthest from those of the islands before it.
  void gather() {
    std::vector<double> nearest(finds_.size(), HUGE_VAL);
    for (std::vector<Ranking>& training_draws : islands_.training_draws()) {
      const Find& find = finds_[std::ranges::max_element(nearest) - nearest.begin()];
      training_draws = finds_[0].draws;
      for (std::size_t draw = 0; draw < training_draws.size(); draw += 2)
        training_draws[draw] = find.draws[draw];
      for (std::size_t other = 0; other < finds_.size(); ++other) {
        const double distance = std::transform_reduce(find.mean_ranks.begin(), find.mean_ranks.end(),
                                                      finds_[other].mean_ranks.begin(), 0.0, std::plus(),
                                                      [](double a, double b) { return (a - b) * (a - b); });
        nearest[other] = std::min(nearest[other], distance);
      }
    }
  }

 private:
  struct Find {
    double log_probability;
    std::vector<Ranking> draws;
    std::vector<double> mean_ranks;
  };

  // The best of many rough runs can be far too high by luck, and then no restart seems to reach it.
  void measure_again(double particles) {
    for (std::vector<Ranking>& training_draws : islands_.training_draws()) training_draws = finds_[0].draws;
    const Round round = islands_.run(HUGE_VAL, particles);
    finds_[0].log_probability = round.estimate.log_probability;
    add(round);
  }

  Islands& islands_;
  std::vector<Find> finds_;  // The best first, and none that is negligible beside it.
};

// The last pilot takes this share of the time, and each has twice the particles of the one before.
constexpr double last_pilot_share = 0.08;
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
  const double round_count = caps.size() + 1;
  Islands islands(costs, relations, guide_cost(evidence), round_count, request.seconds, request.seed, budget);
  Peaks peaks(islands);
  double log_found = -HUGE_VAL;
  double log_highest = -HUGE_VAL;
  const auto note = [&](const Round& round) {
    log_found = std::max(log_found, round.estimate.log_probability - 5 * round.estimate.standard_error);
    log_highest = std::max(log_highest, round.estimate.log_probability);
    peaks.add(round);
  };

  double pilot_particles =
      std::ldexp(2 * last_pilot_share * islands.particles_within(request.seconds), -int_size(caps));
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

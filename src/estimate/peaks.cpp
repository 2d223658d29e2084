#include "estimate/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>

namespace mallownet {
namespace {

constexpr double negligible = 7;   // In ln P, below the best find.
constexpr double same_height = 3;  // As far as a restart can tell.

// It obeys the evidence, and each chain moves at a pace of its own. A model's draws are far more alike than
// these.
Ranking random_start(const Guide& guide, Random& random) {
  constexpr double wander = 0.25;  // Of the logarithm of the pace, from one item to the next.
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

}  // namespace

bool Peaks::are_likely() const {
  constexpr int long_chain = 8;
  int count = 0;
  int excess = 0;
  for (const int length : islands_.any_guide().strands()) {
    count += length >= long_chain;
    excess += length >= long_chain ? length : length > 1 ? -length : 0;
  }
  return count > 1 && excess > 0;
}

std::vector<double> Peaks::add(const Round& round) {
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

// The best of many rough runs can be far too high by luck, and then no restart seems to reach it.
void Peaks::measure_again(double particles) {
  for (std::vector<Ranking>& training_draws : islands_.training_draws()) training_draws = finds_[0].draws;
  const Round round = islands_.run(HUGE_VAL, particles);
  finds_[0].log_probability = round.estimate.log_probability;
  add(round);
}

bool Peaks::restart(double seconds, double patience) {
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
    std::ranges::copy(add(round), std::back_inserter(heights));
    if (!suffices && heights.size() >= least_restarts) measure_again(2 * particles);
  }
}

void Peaks::gather() {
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

}  // namespace mallownet

#include "estimate/islands.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/particles.hpp"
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

}  // namespace

Islands::Islands(const PairCosts& costs, const Relations& relations, const Cost& one_guide, double rounds,
                 double seconds, std::uint64_t seed, const Budget& budget)
    : training_draws_(count_islands({rounds * one_guide.seconds, one_guide.memory_bytes}, seconds,
                                    budget.limit().memory_bytes)),
      particle_(particle_cost(costs.model().size())),
      seed_(seed),
      budget_(budget) {
  while (guides_.size() < training_draws_.size()) guides_.emplace_back(costs, relations);
  guides_cost_ = {size() * one_guide.seconds, size() * one_guide.memory_bytes};
}

// Each run gets a fixed share of the memory, since the result must not depend on the thread count.
double Islands::particles_within(double seconds) const {
  const double by_time = (seconds - guides_cost_.seconds) / particle_.seconds;
  const double by_memory =
      (budget_.limit().memory_bytes - guides_cost_.memory_bytes) / particle_.memory_bytes;
  return std::max(std::min(by_time, by_memory) / run_count, least_particles);
}

Round Islands::run(double cap, double particles, std::size_t draws) {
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

}  // namespace mallownet

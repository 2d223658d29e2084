#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "estimate/runs.hpp"
#include "numeric/random.hpp"

namespace mallownet {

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
          double seconds, std::uint64_t seed, const Budget& budget);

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
  double particles_within(double seconds) const;
  double seconds_spent() const { return seconds_spent_; }

  /// No pair costs more than `cap` in it.
  Round run(double cap, double particles, std::size_t draws = 0);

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

}  // namespace mallownet

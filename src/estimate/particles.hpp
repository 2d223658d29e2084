#pragma once

#include <vector>

#include "estimate/guide.hpp"
#include "numeric/random.hpp"

namespace mallownet {

struct Run {
  double log_probability;      ///< It is the logarithm of an unbiased estimate of P(evidence).
  std::vector<Ranking> draws;  ///< Weighted by that estimate, they are unbiased for the posterior.
};

/// What a run takes for each particle.
Cost particle_cost(int items);

/// The selection sweep, on a random sample of about `particles` of the ideals of each level.
Run run_particles(const Guide& guide, End end, double particles, std::size_t draws, Random& random,
                  const Budget& budget);

}  // namespace mallownet

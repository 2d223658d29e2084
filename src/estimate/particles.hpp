#pragma once

#include "estimate/guide.hpp"
#include "estimate/runs.hpp"

namespace mallownet {

/// What a run takes for each particle.
Cost particle_cost(int items);

/// The selection sweep, on a random sample of about `particles` of the ideals of each level.
Run run_particles(const Guide& guide, End end, double particles, std::size_t draws, Random& random,
                  const Budget& budget);

}  // namespace mallownet

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "estimate/runs.hpp"

namespace mallownet {

/// The outcome of sampling.
struct Sampled {
  Estimate estimate{0, 0};
  bool trusted = true;
  double log_lower_bound = 0;  ///< It fails with a probability below `bound_risk`, trusted or not.
  ByRun log_weights{};
  std::array<std::vector<Ranking>, run_count> draws{};
};

constexpr double bound_risk = 1e-3;

struct SamplingRequest {
  double seconds;
  std::size_t draws;  ///< From each run.
  std::uint64_t seed;
  bool insists = true;  ///< On a result that can be trusted, even at a few times the seconds.
};

/// Returns the cost with the fewest particles, without finding the closure of the evidence.
Cost least_sampling_cost(const Model& model, const PartialOrder& evidence);

/// Rounds of runs, of which each teaches the guides of the next, and only the last counts. The first rounds
/// flatten the model, so that a guide finds the bulk of the posterior before it narrows on it. Then restarts
/// look for other peaks.
Sampled sample_in_rounds(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                         const Budget& budget);

}  // namespace mallownet

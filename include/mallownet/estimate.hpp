#pragma once

#include <cstdint>

#include "mallownet/inference.hpp"

// Estimates for problems beyond exact reach, by sequential importance sampling with resampling.
namespace mallownet {

struct EstimateOptions {
  std::uint64_t seed = 1;
  /// Roughly the seconds to spend. It is turned into a number of particles by operation counts, never by
  /// the clock, so a seed gives the same result on every machine.
  double effort = 1;
};

struct Estimate {
  double log_probability;
  double standard_error;  ///< Of log_probability, and so the relative error of the probability.
};

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options = {}, const Resources& resources = {});

struct EstimatedMarginals {
  Marginals value;
  Marginals standard_error;
};

EstimatedMarginals estimate_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& query = {}, const EstimateOptions& options = {},
                                      const Resources& resources = {});

}  // namespace mallownet

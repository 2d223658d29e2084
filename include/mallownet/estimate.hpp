#pragma once

#include <cstdint>

#include "mallownet/inference.hpp"

// Estimates for problems beyond exact reach, by sequential importance sampling with resampling.
namespace mallownet {

struct EstimateOptions {
  std::uint64_t seed = 1;
  /// Roughly the seconds of work to spend, as a Cost counts them, so more cores finish sooner. It is turned
  /// into a number of particles without the clock, so a seed gives the same result on every machine.
  double effort = 2;
};

struct Estimate {
  double log_probability;
  double standard_error;  ///< Of log_probability, and so the relative error of the probability.
};

Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options = {}, const Resources& resources = {});

/// ln P(evidence | given), which is -infinity where the two contradict each other.
Estimate estimate_log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                                  const EstimateOptions& options = {}, const Resources& resources = {});

struct EstimatedMarginals {
  Marginals value;
  Marginals standard_error;
};

EstimatedMarginals estimate_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& query = {}, const EstimateOptions& options = {},
                                      const Resources& resources = {});

}  // namespace mallownet

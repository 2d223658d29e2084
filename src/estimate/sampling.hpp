#pragma once

#include <algorithm>

#include "estimate/rounds.hpp"
#include "mallownet/error.hpp"

namespace mallownet {

/// P(evidence), and so many draws from each run. Each piece is exact if that fits its share of the effort.
/// Throws LimitError if the result cannot be trusted.
Sampled sample_posterior(const Model& model, const PartialOrder& evidence, std::size_t draws,
                         const EstimateOptions& options, const Resources& resources);

/// Each run's share of about so many draws, or of as many as fit in memory.
std::size_t draws_per_run(const Model& model, double wanted, const Resources& resources);

/// ln of an unbiased estimate of P(evidence) that is not checked. It may be far too low, and never is far too
/// high.
double unchecked_log_probability(const Model& model, const PartialOrder& evidence, double effort,
                                 const Resources& resources);

/// The result of work(). If it is refused, and `is_exact`, the refusal points to an estimate.
template <class Work>
auto offering_estimate(bool is_exact, const Work& work) try {
  return work();
} catch (LimitError& error) {
  error.has_estimate = is_exact;
  throw;
}

/// The answer of `exact`, a function of the resources, unless it is to be sampled.
template <class Exact>
auto within_effort(const EstimateOptions& options, Resources resources, const Exact& exact) {
  const auto work = [&] { return exact(resources); };
  if (!options.may_sample) return std::optional(offering_estimate(true, work));
  resources.seconds = options.always_sample ? 0 : std::min(resources.seconds, options.effort);
  return unless_refused(work);
}

}  // namespace mallownet

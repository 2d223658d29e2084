#pragma once

#include <cstdint>

#include "mallownet/inference.hpp"

// Estimates for problems beyond exact reach, by sequential importance sampling. Each gives the exact answer
// if that fits the effort. They throw LimitError rather than give a figure that may mislead: where the
// evidence is far too unlikely under the model, or where their runs disagree.
namespace mallownet {

struct EstimateOptions {
  std::uint64_t seed = 1;
  /// Roughly the seconds of work to spend, as a Cost counts them, so more cores finish sooner. It is turned
  /// into a number of particles without the clock, so a seed gives the same result on every run.
  double effort = 2;
  /// Sample even where a sweep fits the effort, to check one against the other.
  bool always_sample = false;
  /// Otherwise the answer is exact at any effort, or is refused. So one call serves whether or not a user has
  /// asked for an estimate.
  bool may_sample = true;

  std::optional<EstimateOptions> if_allowed() const {
    return may_sample ? std::optional(*this) : std::nullopt;
  }
};

struct Estimate {
  double log_probability;
  /// Of log_probability, and so the relative error of the probability. It is 0 only for an exact answer.
  double standard_error;
};

/// The bias of the logarithm is taken out, so these may be summed over many rows.
Estimate estimate_log_probability(const Model& model, const PartialOrder& evidence,
                                  const EstimateOptions& options = {}, const Resources& resources = {});

/// An exact answer, or an estimate.
template <class Result>
struct Answer {
  Result value;
  /// It is 0 only where a value is exact. It is empty for draws, and unless `may_sample` was set.
  Result standard_error{};
  bool exact = true;
};

Answer<Memberships> estimate_memberships(const Model& model, const PartialOrder& evidence,
                                         const EstimateOptions& options = {},
                                         const Resources& resources = {});

/// ln P(evidence | given), which is -infinity where the two contradict each other.
Estimate estimate_log_conditional(const Model& model, const PartialOrder& evidence, const PartialOrder& given,
                                  const EstimateOptions& options = {}, const Resources& resources = {});

Answer<Marginals> estimate_marginals(const Model& model, const PartialOrder& evidence,
                                     const MarginalQuery& query = {}, const EstimateOptions& options = {},
                                     const Resources& resources = {});

/// Draws that are not exact follow the posterior only as well as the estimates do, and are not independent.
Answer<std::vector<Ranking>> estimate_sample(const Model& model, const PartialOrder& evidence,
                                             std::size_t count, const EstimateOptions& options = {},
                                             const Resources& resources = {});

/// The same draws, one after another, as many as fill `cells`. Returns whether they are exact.
bool estimate_sample_into(std::span<Item> cells, const Model& model, const PartialOrder& evidence,
                          const EstimateOptions& options = {}, const Resources& resources = {});

}  // namespace mallownet

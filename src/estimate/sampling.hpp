#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "estimate/runs.hpp"
#include "mallownet/error.hpp"

namespace mallownet {

/// The outcome of sampling. A model that is no mixture counts as one cluster.
struct Sampled {
  Answer<Memberships> total;
  /// Each cluster's runs, whose draws are in its own item numbers. Their logarithms include its weight.
  std::vector<Runs> clusters;
  ByRun logs;  ///< Each run's sum over the clusters.
  Doubt doubt;
};

/// Estimates P(evidence), with so many draws from each run. A piece is exact if that fits its share of the
/// effort. Throws LimitError if the result cannot be trusted.
Sampled sample_posterior(const Model& model, const PartialOrder& evidence, std::size_t draws,
                         const EstimateOptions& options, const Resources& resources, bool for_user = false);

/// Each run's share of about so many draws, or of as many as fit in memory.
std::size_t draws_per_run(const Model& model, double wanted, const Resources& resources);

/// Adds what some draws of one cluster say to a table of sums.
using DrawTally = std::function<void(const Cluster&, std::span<Ranking>, Matrix& sums, Random&)>;

/// The posterior means of the cells of a table, and the memberships. One tally of a draw takes
/// `seconds_per_draw`. The cells of a row must be alike in kind, since the largest probability among them
/// says how much a region that no draw met could add to any.
struct PosteriorMeans {
  Matrix values;
  Matrix errors;
  Answer<Memberships> total;
};
PosteriorMeans posterior_means(const Model& model, const PartialOrder& evidence, std::size_t rows,
                               double seconds_per_draw, const DrawTally& tally,
                               const EstimateOptions& options, const Resources& resources);
/// The memory that it takes for so many rows, each with a column for every item.
inline double bytes_for_means(const Model& model, double rows) {
  return (2 * run_count + 4) * rows * model.size() * sizeof(double);
}

/// ln of an unbiased estimate of P(evidence) that is not checked. It may be far too low, and never is far too
/// high.
double unchecked_log_probability(const Model& model, const PartialOrder& evidence, double effort,
                                 const Resources& resources);

/// Whether an estimate is worth advising. It tries a rough one if that is quick.
bool can_estimate(const Model& model, const PartialOrder& evidence, const Resources& resources);

/// The answer of `exact`, a function of the resources, unless it is to be sampled. An estimate would hold
/// `bytes` beside its particles.
template <class Exact>
auto within_effort(const Model& model, const PartialOrder& evidence, double bytes,
                   const EstimateOptions& options, Resources resources, const Exact& exact) {
  const auto work = [&] { return exact(resources); };
  if (!options.may_sample) try {
      return std::optional(work());
    } catch (LimitError& error) {
      error.has_estimate = bytes <= resources.memory_bytes && can_estimate(model, evidence, resources);
      throw;
    }
  resources.seconds = options.always_sample ? 0 : std::min(resources.seconds, options.effort);
  return unless_refused(work);
}

}  // namespace mallownet

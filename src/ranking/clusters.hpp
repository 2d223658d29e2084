#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "mallownet/inference.hpp"

// P(evidence) under a mixture is the sum of weight * P(evidence | cluster). Each term's share is the voter's
// membership, and any posterior is the clusters' posteriors, weighed by those. Each cluster numbers the items
// in its own reference order, so questions are translated on the way in, and answers on the way out.
namespace mallownet {

inline PartialOrder in_cluster(const PartialOrder& evidence, const Cluster& cluster) {
  return evidence.relabelled(cluster.places, cluster.model.size());
}

/// `query` lists its items, and so does the result.
MarginalQuery in_cluster(MarginalQuery query, const Cluster& cluster);

/// The mixture's number for each of the cluster's items.
Ranking reference_of(const Cluster& cluster);

/// From ln P(evidence | cluster) of each, which may be far below the range of a double.
Memberships memberships_from(const Model& mixture, std::span<const double> log_probabilities);

/// Draws a cluster for each ranking, and then takes draw(cluster, how many, seed) in the cluster's own
/// numbers.
std::vector<Ranking> mixed_draws(
    const Model& mixture, std::span<const double> memberships, std::size_t count, std::uint64_t seed,
    const std::function<std::vector<Ranking>(std::size_t, std::size_t, std::uint64_t)>& draw);

}  // namespace mallownet

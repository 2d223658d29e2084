#pragma once

#include <optional>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

// Comparisons that cannot fail. Under Mallows, an item loses to the one d places after it with a probability
// below d q^d. Dropping comparisons raises P(evidence) by at most the sum of those probabilities. Where that
// sum is under 1e-17 of what is left, the answer is the same double, and the posterior moves no further.
namespace mallownet {

/// Evidence without the comparisons whose winner is far ahead in the reference.
struct Thinned {
  PartialOrder kept;
  double distance;     ///< Each dropped comparison spans at least so many places.
  double log_pairs;    ///< The failures' probabilities sum to at most exp(log_pairs) q^distance.
  double reports = 0;  ///< So many reports were dropped. Each has the probability 1 - noise.

  /// Whether the answer stays the same under `theta`, where the kept evidence has this probability.
  bool keeps(double theta, double log_probability) const;
};

/// Returns nothing unless the model's nodes are tied and something can be dropped. The distance rests on a
/// guess at P(evidence), so the caller must check `keeps`.
std::optional<Thinned> without_sure_comparisons(const Model& model, const PartialOrder& evidence);

}  // namespace mallownet

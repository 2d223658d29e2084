#pragma once

#include "estimate/runs.hpp"

namespace mallownet {

/// How a problem suits `sample_by_halving`.
enum class Catalogue {
  no,     ///< The model is not Mallows, or the evidence names many of the items.
  rough,  ///< The named items push each other about, so the weights will be uneven.
  smooth
};

Catalogue as_catalogue(const Model& model, const PartialOrder& evidence);

SamplerCost halving_cost(const Model& model, const PartialOrder& evidence);

/// The sampler for a few named items among many, under Mallows. A particle costs far less than a pass over
/// the items, and a draw costs a few passes. Like the sweeps, it weighs reports by r^wrong alone.
Runs sample_by_halving(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                       const Budget& budget);

}  // namespace mallownet

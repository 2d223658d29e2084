#pragma once

#include "estimate/runs.hpp"

namespace mallownet {

/// Its setup holds the guide and the pilot rounds.
SamplerCost selection_cost(const PartialOrder& evidence);

/// The sampler for any model and any evidence. It picks the items one at a time, and its work grows as the
/// square of their number. Like the sweeps, it weighs reports by r^wrong alone.
Runs sample_by_selection(const Model& model, const PartialOrder& evidence, const SamplingRequest& request,
                         const Budget& budget);

}  // namespace mallownet

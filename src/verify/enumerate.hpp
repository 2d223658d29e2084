#pragma once

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// ln P(evidence), by listing every ranking. It works from the model's definition, and shares no code with
/// the planner, the sweeps or the closed forms. Ten items take a fraction of a second.
double enumerated_log_probability(const Model& model, const PartialOrder& evidence);

}  // namespace mallownet

#pragma once

#include <optional>

#include "mallownet/inference.hpp"

namespace mallownet {

struct Priced {
  Cost cost;
  std::optional<double> log_probability;
};

/// probability_cost, and the answer too where that takes about as long as planning it again would. Such an
/// answer takes under a thousandth of the memory limit.
Priced price_probability(const Model& model, const PartialOrder& evidence, const Resources& resources);

}  // namespace mallownet

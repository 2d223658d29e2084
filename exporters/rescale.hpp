#pragma once

#include <functional>

#include "mallownet/network.hpp"

namespace mallownet {

/// Multiplies the observed variables' tables, which no solver prunes, by powers of two, which lose no digit.
/// Each connected part of the Bayesian network that is quick to solve gets a total near 1. If others remain,
/// `log_probability` is asked for the whole's total, roughly, and they share what is left of that.
/// Returns what to add to a logarithm from the new network.
double rescale(Network& network, const std::function<double()>& log_probability);

}  // namespace mallownet

#pragma once

#include "mallownet/network.hpp"

namespace mallownet {

/// Multiplies the observed variables' tables by powers of two, which loses no digit, so that a Bayesian
/// network whose total is about exp(log_probability) has one near 1. No solver prunes those tables.
/// Returns what to add to a logarithm from the new network.
double rescale(Network& network, double log_probability);

}  // namespace mallownet

#pragma once

#include <string_view>

#include "mallownet/network.hpp"

namespace mallownet {

/// Throws InputError, which starts with `source` and prints the cycle, if a Bayesian network has one.
void require_acyclic(const Network& network, std::string_view source);

}  // namespace mallownet

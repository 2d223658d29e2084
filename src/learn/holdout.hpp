#pragma once

#include <cstdint>

#include "mallownet/dataset.hpp"

namespace mallownet {

struct Holdout {
  Dataset training;
  Dataset held_out;
};

/// Sets a random `share` of the voters aside. Voters who share a row can land on either side. Both parts
/// keep the rows' lines. Throws InputError if either would be empty.
Holdout hold_out(const Dataset& data, double share, std::uint64_t seed);

}  // namespace mallownet

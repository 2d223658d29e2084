#pragma once

#include <vector>

#include "ranking/relations.hpp"

namespace mallownet {

/// A new number for each item, such that inserting them in that order tracks few at a time. Under the uniform
/// distribution any order can serve as the reference.
std::vector<Item> narrow_order(const Relations& relations);

}  // namespace mallownet

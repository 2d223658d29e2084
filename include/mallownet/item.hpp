#pragma once

#include <vector>

namespace mallownet {

/// Items count from 0. Under a model, an item's number is its place in the reference order.
using Item = int;

/// Items, best first.
using Ranking = std::vector<Item>;

}  // namespace mallownet

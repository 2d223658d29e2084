#pragma once

#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

// Adjacent nodes of equal theta may be regrouped at will. A closed interval is one that some regrouping
// makes a subtree; under Mallows, that is every interval. The order within a closed interval follows the
// model restricted to it, and is independent of all else, which sees its items as interchangeable.
namespace mallownet {

struct Interval {
  Item first;
  Item last;
};

/// The smallest closed interval around `inner`.
Interval closed_around(const Model& model, Interval inner);

/// Named items whose evidence is independent of the rest.
struct Block {
  Group named;
  Group items;  ///< With the free items that matter. A block nested inside counts as free.
};

enum class Nesting { allowed, forbidden };

/// Each block comes before those nested in it.
std::vector<Block> independent_blocks(const Model& model, const PartialOrder& order, Nesting nesting);

}  // namespace mallownet

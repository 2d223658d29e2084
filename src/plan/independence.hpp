#pragma once

#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

// Adjacent nodes that are tied may be regrouped at will. A closed interval is one that some regrouping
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
struct PieceItems {
  Group named;
  Group items;  ///< With the free items that matter. A piece nested inside counts as free.
};

enum class Nesting { allowed, forbidden };

/// Each piece comes before those nested in it. The items `together` count as named, and share a piece.
std::vector<PieceItems> independent_items(const Model& model, const PartialOrder& order, Nesting nesting,
                                          const Group& together = {});

}  // namespace mallownet

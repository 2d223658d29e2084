#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace mallownet {

/// A bound, with the sets of linked items that the planner needs to know about it.
struct Tracked {
  Bound bound;
  int grade = 0;
  Bits members;
  Bits above;    ///< Known to lie before the position.
  Bits below;    ///< Known to lie after it.
  Bits losers;   ///< Still to come, and must land after it.
  Bits winners;  ///< Still to come, and must land before it.

  /// The position of one item, with no claim on it yet.
  static Tracked of_item(Item item, const Relations& relations);

  /// Makes this the worst, or the best, of itself and `other`.
  void absorb(const Tracked& other, bool worst);
  bool precedes(const Tracked& other) const;
  Landing landing_of(Item item, const Relations& relations) const;
};

/// The bounds that serve `claimants` after a step, for `tracking`. The claimants are the bounds that the step
/// starts from, and last its own item if `has_item`. Those that are `watched` are kept as they are.
std::vector<Tracked> regroup(const std::vector<Tracked>& claimants, bool has_item,
                             const std::vector<bool>& watched, Tracking tracking);

}  // namespace mallownet

#pragma once

#include <map>
#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace mallownet {

/// Estimates the frontier of every interval between two cuts, without planning it. Sets of items are
/// compared by hash, which can cost time but never change an answer.
class FrontierEstimator {
 public:
  /// Stretch p holds the items from cuts[p] up to cuts[p + 1].
  FrontierEstimator(const Relations& relations, const PlanOptions& options, std::span<const Item> cuts);

  /// Over stretches first..last, in a list of `size` items.
  Frontier at(int first, int last, int size);

 private:
  struct Prefix {  // Of one item's relations, those with the stretches before a cut.
    std::uint64_t direct[2];
    int comparable;
    int rivals;
  };
  struct Shape {
    std::vector<int> fixed;  // For each position, how many items it is known not to pass.
    double orderings = 1;
  };
  struct Claim {
    std::uint64_t group;  // Claims of one group share a position.
    std::uint64_t members;
    int item;
  };

  const Prefix& prefix(int item, int cut) const { return prefixes_[cut * relations_.linked.size() + item]; }
  Shape shape_of(int first, int last, Tracking tracking);

  const Relations& relations_;
  const PlanOptions& options_;
  std::vector<int> linked_before_;  // By cut.
  std::vector<Prefix> prefixes_;
  std::vector<Claim> claims_;
  std::map<std::pair<int, int>, std::pair<Shape, Shape>> shapes_;
};

}  // namespace mallownet

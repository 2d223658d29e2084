#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mallownet/error.hpp"
#include "mallownet/item.hpp"

namespace mallownet {

/// Items in unknown order.
using Group = std::vector<Item>;

/// Each item of a group beats every item of the groups after it.
using Chain = std::vector<Group>;

/// Statements that no ranking obeys.
struct CycleError : InputError {
  explicit CycleError(std::vector<Item> items)
      : InputError("the evidence has a cycle"), cycle(std::move(items)) {}
  std::vector<Item> cycle;  ///< a, b, ..., a. Each is said to beat the next.
};

/// Evidence about one ranking. Groups stay unexpanded, so a top-k list of a million items is small.
class PartialOrder {
 public:
  PartialOrder() = default;
  /// Sorts groups and chains, and drops those that say nothing, so equal statements compare equal.
  /// Throws CycleError, so every order is one that some ranking obeys.
  explicit PartialOrder(int items, std::vector<Chain> chains = {});

  int size() const { return items_; }
  const std::vector<Chain>& chains() const { return chains_; }

  /// A cycle, as in CycleError, among the statements of both. Empty if they agree.
  std::vector<Item> cycle_with(const PartialOrder& other) const;
  /// Whether it is stated as a single chain that holds every item, as most rows of a data set are.
  bool is_one_chain() const;
  /// The finest split of all items into groups such that each beats every item of the later ones.
  Chain series() const;
  /// The grades, best first, if the order is a partial ranking: one chain that holds every item.
  /// It may be stated in any way. Empty evidence is a single grade.
  std::optional<Chain> grades() const;
  /// The same statements over `items` items, with item i as new_item[i], or left out where that is -1.
  PartialOrder relabelled(std::span<const Item> new_item, int items) const;
  /// The statements of both. Throws CycleError.
  PartialOrder joined(const PartialOrder& other) const;

  bool operator==(const PartialOrder&) const = default;
  bool operator<(const PartialOrder& other) const { return chains_ < other.chains_; }

 private:
  int items_ = 0;
  std::vector<Chain> chains_;
};

}  // namespace mallownet

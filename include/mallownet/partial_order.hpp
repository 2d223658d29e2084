#pragma once

#include <compare>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "mallownet/error.hpp"
#include "mallownet/item.hpp"

namespace mallownet {

/// Items in unknown order.
using Group = std::vector<Item>;

/// Each item of a group beats every item of the groups after it.
using Chain = std::vector<Group>;

/// A voter said `count` times that one item beats another. Each time, Model::noise() is the chance that the
/// ranking has it the other way. So reports may contradict each other, and imply nothing.
struct Report {
  Item winner;
  Item loser;
  int count = 1;

  auto operator<=>(const Report&) const = default;
};

/// Statements that no ranking obeys.
struct CycleError : InputError {
  explicit CycleError(std::vector<Item> items)
      : InputError("the evidence has a cycle"), cycle(std::move(items)) {}
  std::vector<Item> cycle;  ///< a, b, ..., a. Each is said to beat the next.
};

/// Evidence about one ranking: chains that it obeys for certain, and reports that may be wrong. Groups stay
/// unexpanded, so a top-k list of a million items is small.
class PartialOrder {
 public:
  PartialOrder() = default;
  /// Sorts groups and chains, and drops those that say nothing, so equal statements compare equal.
  /// Equal reports add up. Throws CycleError, so some ranking obeys the chains of every order.
  explicit PartialOrder(int items, std::vector<Chain> chains = {}, std::vector<Report> reports = {});

  int size() const { return items_; }
  const std::vector<Chain>& chains() const { return chains_; }
  /// Ascending, with each (winner, loser) once.
  const std::vector<Report>& reports() const { return reports_; }
  bool says_nothing() const { return chains_.empty() && reports_.empty(); }

  /// A cycle, as in CycleError, among the chains of both. Empty if they agree.
  std::vector<Item> cycle_with(const PartialOrder& other) const;
  /// Whether it is stated as a single chain that holds every item, and no more, as most rows of a data set
  /// are.
  bool is_one_chain() const;
  /// The finest split of all items into groups such that each beats every item of the later ones, for
  /// certain.
  Chain series() const;
  /// The grades, best first, if the order is a partial ranking: one chain that holds every item.
  /// It may be stated in any way. Empty evidence is a single grade, and evidence with reports has none.
  std::optional<Chain> grades() const;
  /// The same statements over `items` items, with item i as new_item[i], or left out where that is -1.
  PartialOrder relabelled(std::span<const Item> new_item, int items) const;
  /// The statements of both. Throws CycleError.
  PartialOrder joined(const PartialOrder& other) const;
  /// With each report as a chain, which is what it means without noise. Throws CycleError.
  PartialOrder made_certain() const;

  bool operator==(const PartialOrder&) const = default;
  bool operator<(const PartialOrder& other) const {
    return std::tie(chains_, reports_) < std::tie(other.chains_, other.reports_);
  }

 private:
  int items_ = 0;
  std::vector<Chain> chains_;
  std::vector<Report> reports_;
};

}  // namespace mallownet

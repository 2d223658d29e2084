#pragma once

#include <vector>

#include "numeric/q_table.hpp"
#include "plan/plan.hpp"

// The probabilities that tables are filled with. They are wide until they become entries, so that an entry
// underflows only if its own value does.
namespace mallownet {

/// Slots first..last; empty if last < first.
struct Slots {
  int first;
  int last;

  bool empty() const { return last < first; }
  Slots up_to(int slot) const { return {first, std::min(last, slot)}; }
  Slots from(int slot) const { return {std::max(first, slot), last}; }
};

/// One item's insertion into a list of `size` items, where only the slots `open` are asked about.
struct Insertion {
  double theta;
  Side side;
  int size;
  Slots open;
};

class SlotOdds {
 public:
  explicit SlotOdds(const Insertion& insertion);

  /// P(the item takes one of `slots`), which lie within the open ones.
  Wide of(Slots slots) const {
    if (slots.empty()) return {};
    const int passed = side_ == Side::left ? slots.first - open_.first : open_.last - slots.last;
    return nearest_ * q_.power[passed] * q_.number[slots.last - slots.first + 1];
  }

 private:
  Side side_;
  Slots open_;
  QTable<Wide> q_;
  Wide nearest_;  // The probability of the likeliest open slot.
};

/// A list of `size` items and `count` more, interleaved in proportion to q^inversions.
struct Interleaving {
  double theta;
  Side side;  ///< Of the new items.
  int size;
  int count;
};

/// How many of the new items land above a position. It is the paper's equation 6 in closed form: for k items
/// on the right, C(position, k) * C(size - 1 - position, count - k) * q^(k * (size - position)).
class CountOdds {
 public:
  explicit CountOdds(const Interleaving& interleaving);

  /// The weights of k = 0..count, which hold until the next call. They serve for any part of the two lists.
  const std::vector<Wide>& above(int position, int size, int count);
  const std::vector<Wide>& above(int position) {
    return above(position, interleaving_.size, interleaving_.count);
  }

 private:
  Interleaving interleaving_;
  std::vector<Wide> factorial_;
  std::vector<Wide> reciprocal_;  // Of the factorials.
  std::vector<Wide> weights_;
};

}  // namespace mallownet

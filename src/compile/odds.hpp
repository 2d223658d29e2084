#pragma once

#include <memory>
#include <vector>

#include "numeric/q_numbers.hpp"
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

/// A table of at least this size. Tables that are filled one after another mostly have one theta, and a list
/// that grows by one item, so the last table is kept, and it is made with room to spare.
inline std::shared_ptr<const QTable<Wide>> shared_q_table(double theta, int size) {
  thread_local std::shared_ptr<const QTable<Wide>> last;
  if (!last || last->theta != theta || std::ssize(last->power) <= size)
    last = std::make_shared<QTable<Wide>>(theta, size + size / 4);
  return last;
}

class SlotOdds {
 public:
  explicit SlotOdds(const Insertion& insertion)
      : side_(insertion.side),
        open_(insertion.open),
        q_(shared_q_table(insertion.theta, open_.last - open_.first + 1)) {
    const int passed = side_ == Side::left ? open_.first : insertion.size - open_.last;
    nearest_ = Wide::exp(-insertion.theta * passed) / q_number(insertion.size + 1, insertion.theta);
  }

  /// P(the item takes one of `slots`), which lie within the open ones.
  Wide of(Slots slots) const {
    if (slots.empty()) return {};
    const int passed = side_ == Side::left ? slots.first - open_.first : open_.last - slots.last;
    return nearest_ * q_->power[passed] * q_->number[slots.last - slots.first + 1];
  }

 private:
  Side side_;
  Slots open_;
  std::shared_ptr<const QTable<Wide>> q_;
  Wide nearest_;  // The probability of the likeliest open slot.
};

/// A list of `size` items and `count` more, interleaved in proportion to q^inversions.
struct Interleaving {
  double theta;
  Side side;  ///< The new items lie on this side in the reference.
  int size;
  int count;
};

/// How many of the new items land above a position. It is the paper's equation 6 in closed form: for k items
/// on the right, C(position, k) * C(size - 1 - position, count - k) * q^(k * (size - position)).
class CountOdds {
 public:
  explicit CountOdds(const Interleaving& interleaving)
      : interleaving_(interleaving),
        factorial_(QTable<Wide>(interleaving.theta, interleaving.size + interleaving.count).number) {
    factorial_[0] = 1;
    for (std::size_t n = 1; n < factorial_.size(); ++n) factorial_[n] *= factorial_[n - 1];
    for (int n = 0; n <= interleaving.count; ++n) reciprocal_.push_back(Wide(1) / factorial_[n]);
  }

  /// The weights of k = 0..count, which hold until the next call. They serve for any part of the two lists.
  const std::vector<Wide>& above(int position, int size, int count) {
    weights_.resize(count + 1);
    const bool on_right = interleaving_.side == Side::right;
    const Wide crossing = Wide::exp(-interleaving_.theta * (on_right ? size - position : position + 1));
    Wide crossings = 1;
    for (int crossed = 0; crossed <= count; ++crossed, crossings *= crossing) {
      const int k = on_right ? crossed : count - crossed;
      weights_[k] = (factorial_[position + k] * factorial_[size - 1 - position + count - k]) *
                    (reciprocal_[k] * reciprocal_[count - k]) * crossings;
    }
    return weights_;
  }

  const std::vector<Wide>& above(int position) {
    return above(position, interleaving_.size, interleaving_.count);
  }

 private:
  Interleaving interleaving_;
  std::vector<Wide> factorial_;
  std::vector<Wide> reciprocal_;  // Entry n is 1 / [n]!.
  std::vector<Wide> weights_;
};

}  // namespace mallownet

#pragma once

#include <vector>

#include "numeric/q_table.hpp"
#include "plan/plan.hpp"
#include "sweep/insertion/simplex.hpp"

namespace mallownet {

/// The weight of each range of slots for one new item, as head[first] * [length] * tail[last] * scale.
/// The tables are padded, and laid out so that a row of the stencil reads each of them forwards.
template <class S>
class SlotWeights {
 public:
  /// The item is the next of a list that is being merged, of which `merged` are in already, if that is not
  /// -1.
  void set(double theta, Side side, int slots, int merged) {
    if (theta != q_.theta) tabulate(theta, slots);
    if (slots > capacity_) tabulate(theta, 2 * slots);
    head_ = side == Side::left ? &rising_[capacity_ - std::max(merged, 0)] : ones_.data();
    tail_ = side == Side::left ? ones_.data() : &falling_[capacity_ - slots + 1];
    scale_ = q_.number[std::max(merged, 0) + 1] / q_.number[slots];
    before_.assign(padded(slots), S{});
    for (int end = 1; end < slots; ++end) before_[end] = head_[0] * q_.number[end] * tail_[end - 1] * scale_;
    side_ = side;
  }

  S point(int slot) const { return head_[slot] * tail_[slot] * scale_; }
  /// Of the slots begin..end-1, which must be at least one.
  S range(int begin, int end) const {
    assert(begin >= 0 && begin < end && end <= capacity_);
    return head_[begin] * q_.number[end - begin] * tail_[end - 1] * scale_;
  }

  /// A slot of the range: a draw, or for Best the likeliest.
  int pick_slot(int begin, int end, Random& random) const {
    const int passed = static_cast<int>(pick<S>(std::span(q_.number).subspan(1, end - begin), random));
    return side_ == Side::left ? begin + passed : end - 1 - passed;
  }

  /// The tables, for a row that ends at `end` and the position p in it.
  struct Rows {
    const S* head;
    const S* number;
    const S* tail;
    S scale;
    const S* before;   ///< before[p] = range(0, p)
    const S* between;  ///< between[p - end] = [end - p - 1]
    const S* inside;   ///< inside[p - end] is 1 within the row, and 0 in its padding.
  };

  Rows rows() const {
    return {head_,
            q_.number.data(),
            tail_,
            scale_,
            before_.data(),
            &numbers_falling_[capacity_ + 1],
            &ones_[capacity_ + lanes]};
  }

 private:
  void tabulate(double theta, int capacity) {
    capacity_ = capacity;
    q_ = QTable<S>(theta, capacity + lanes);
    rising_.assign(capacity, S{});
    rising_.insert(rising_.end(), q_.power.begin(), q_.power.end());
    falling_.assign(q_.power.rbegin() + lanes, q_.power.rend());
    numbers_falling_.assign(q_.number.rbegin() + lanes, q_.number.rend());
    numbers_falling_.resize(capacity + 2 * lanes);
    ones_.assign(capacity + lanes, from_log<S>(0));
    ones_.resize(capacity + 2 * lanes);
  }

  int capacity_ = 0;
  QTable<S> q_{0, 0};
  std::vector<S> rising_, falling_, numbers_falling_, ones_, before_;
  const S* head_ = nullptr;
  const S* tail_ = nullptr;
  S scale_{};
  Side side_ = Side::right;
};

}  // namespace mallownet

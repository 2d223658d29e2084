#pragma once

#include <algorithm>
#include <vector>

#include "numeric/q_numbers.hpp"
#include "numeric/q_table.hpp"
#include "support/sequences.hpp"
#include "sweep/insertion/program.hpp"

namespace mallownet {

/// What the weight of each gap's slots is multiplied by. It is 0 for a gap that the item may not take.
template <class S>
using GapFactors = std::array<S, max_marks + 1>;

/// The weight of each range of slots for one new item, as head[first] * [length] * tail[last] * scale.
/// The tables are padded, and laid out so that a row of the stencil reads each of them forwards.
template <class S>
class SlotWeights {
 public:
  void set(double theta, const Stage& stage) {
    const Side side = stage.step->side;
    const int slots = stage.size() + 1;
    if (theta != q_.theta) tabulate(theta, slots);
    if (slots > capacity_) tabulate(theta, 2 * slots);
    // No list reaches a slot above the merged items. Its weight is 0, or backward layers would overflow
    // there.
    head_ = &(side == Side::left ? rising_ : ones_)[capacity_ - stage.merged()];
    tail_ = side == Side::left ? &ones_[capacity_] : &falling_[capacity_ - slots + 1];
    scale_ = q_.number[stage.merged() + 1] / (q_.number[slots] * q_.power[stage.step->ahead.size()]);
    before_.assign(padded(slots) + lanes, S{});
    for (int end = 1; end < slots; ++end) before_[end] = head_[0] * q_.number[end] * tail_[end - 1] * scale_;
    side_ = side;
  }

  S point(int slot) const { return head_[slot] * tail_[slot] * scale_; }
  /// Returns the weight of the slots begin..end-1, which must be at least one.
  S range(int begin, int end) const {
    assert(begin >= 0 && begin < end && end <= capacity_);
    return head_[begin] * q_.number[end - begin] * tail_[end - 1] * scale_;
  }

  /// The factor on the slots of a gap for the marks ahead (insertion.hpp). The scale has the rest of it.
  S overtaking(MarksAhead ahead, int gap) const {
    const S power = q_.power[ahead.overtaken(gap)];
    return power * power;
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
            &ones_[2 * capacity_ + lanes]};
  }

 private:
  void tabulate(double theta, int capacity) {
    capacity_ = capacity;
    q_ = QTable<S>(theta, capacity + lanes);
    rising_.assign(capacity, S{});
    append(rising_, q_.power);
    falling_.assign(q_.power.rbegin() + lanes, q_.power.rend());
    falling_.resize(capacity + 2 * lanes);
    numbers_falling_.assign(q_.number.rbegin() + lanes, q_.number.rend());
    numbers_falling_.resize(capacity + 2 * lanes);
    ones_.assign(2 * (capacity + lanes), S{});
    std::fill_n(ones_.begin() + capacity, capacity + lanes, from_log<S>(0));
  }

  int capacity_ = 0;
  QTable<S> q_{0, 0};
  std::vector<S> rising_, falling_, numbers_falling_, ones_, before_;
  const S* head_ = nullptr;
  const S* tail_ = nullptr;
  S scale_{};
  Side side_ = Side::right;
};

/// The mean inversions that the item makes in each range of slots, as head[first] + mean[length] +
/// tail[last]. The tables are laid out as those of SlotWeights.
template <class S>
class SlotInversions {
 public:
  void set(double theta, const Stage& stage) {
    const Side side = stage.step->side;
    const int slots = stage.size() + 1;
    if (slots > capacity_) count_to(2 * slots);
    if (theta != theta_) tabulate(theta, slots);
    if (slots > tabulated_) tabulate(theta, capacity_);
    head_ = side == Side::left ? &rising_[capacity_ + lanes - stage.merged()] : rising_.data();
    tail_ = side == Side::left ? rising_.data() : &falling_[capacity_ - slots + 1];
    prior_ = static_cast<double>(mean_[slots]) - static_cast<double>(mean_[stage.merged() + 1]) +
             stage.step->ahead.size();
  }

  S point(int slot) const { return head_[slot] + tail_[slot]; }
  S range(int begin, int end) const { return head_[begin] + mean_[end - begin] + tail_[end - 1]; }
  static S overtaking(MarksAhead ahead, int gap) { return S(2 * ahead.overtaken(gap)); }
  /// The derivative in theta of the logarithm of SlotWeights' scale. Over a step's items, these add up to the
  /// step's expected inversions without evidence.
  double prior() const { return prior_; }

  struct Rows {
    const S* head;
    const S* mean;
    const S* tail;
    const S* between;  ///< between[p - end] = mean[end - p]
  };

  Rows rows() const { return {head_, mean_.data(), tail_, &means_falling_[tabulated_]}; }

 private:
  void count_to(int capacity) {
    capacity_ = capacity;
    rising_.assign(2 * (capacity + lanes), S{});
    falling_.assign(capacity + 2 * lanes, S{});
    for (int k = 0; k <= capacity; ++k) rising_[capacity + lanes + k] = falling_[capacity - k] = S(k);
  }

  void tabulate(double theta, int longest) {
    theta_ = theta;
    tabulated_ = longest;
    mean_.assign(longest + 1 + lanes, S{});
    means_falling_.assign(longest + 1 + lanes, S{});
    int length = 0;
    for_each_q_mean(1, longest, theta, [&](double mean) {
      ++length;
      mean_[length] = means_falling_[longest - length] = mean;
    });
  }

  int capacity_ = 0;
  int tabulated_ = 0;
  double theta_ = 0;
  std::vector<S> rising_, falling_, mean_, means_falling_;
  const S* head_ = nullptr;
  const S* tail_ = nullptr;
  double prior_ = 0;
};

}  // namespace mallownet

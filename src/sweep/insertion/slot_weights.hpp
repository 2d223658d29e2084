#pragma once

#include <algorithm>
#include <vector>

#include "numeric/q_numbers.hpp"
#include "numeric/q_table.hpp"
#include "support/sequences.hpp"
#include "sweep/insertion/program.hpp"

// An item that takes one of the slots begin..end-1 passes some items for certain. Those are counted from the
// head of the list if it comes from the left, and otherwise from the tail. It also passes some of the items
// within the range. So both the weight of the range and its mean inversions are made of three parts: one for
// its first slot, one for its length, and one for its last slot.
namespace mallownet {

/// The parts, laid out so that a row of the stencil reads each table forwards. All are padded.
template <class S>
struct SlotParts {
  const S* head;
  const S* length;
  const S* tail;
  const S* between;  ///< between[p - end] = length[end - p - 1]
  const S* inside;   ///< inside[p - end] is the neutral value up to the row's `end`, and 0 from there on.
};

/// Keeps the tables behind SlotParts for as long as they suit the stages.
template <class S>
class SlotTables {
 public:
  std::vector<S> passing;  ///< By the number of items that are passed.
  std::vector<S> length;

  /// Calls tabulate(n) if the two tables above must be filled anew, up to index n.
  SlotParts<S> parts_for(double theta, const Stage& stage, S neutral, const auto& tabulate) {
    const int slots = stage.size() + 1;
    if (theta != theta_ || slots > capacity_) {
      capacity_ = theta == theta_ ? 2 * slots : slots;
      theta_ = theta;
      tabulate(capacity_ + lanes);
      rising_.assign(capacity_, S{});
      append(rising_, passing);
      reverse_into(falling_, passing);
      reverse_into(lengths_falling_, length);
      level_.assign(2 * (capacity_ + lanes), S{});
      std::fill_n(level_.begin() + capacity_, capacity_ + lanes, neutral);
    }
    // No list reaches a slot above the merged items. Its weight is 0, or backward layers would overflow
    // there.
    const bool is_left = stage.step->side == Side::left;
    return {&(is_left ? rising_ : level_)[capacity_ - stage.merged()], length.data(),
            is_left ? level() : &falling_[capacity_ - slots + 1], &lengths_falling_[capacity_ + 1],
            level() + capacity_ + lanes};
  }

  /// The neutral value, for each slot.
  const S* level() const { return &level_[capacity_]; }

 private:
  void reverse_into(std::vector<S>& reversed, const std::vector<S>& table) const {
    reversed.assign(table.rbegin() + lanes, table.rend());
    reversed.resize(capacity_ + 2 * lanes);
  }

  double theta_ = 0;
  int capacity_ = 0;
  std::vector<S> rising_, falling_, lengths_falling_, level_;
};

/// The weights of a stage's slots. That of a range is the product of its parts and the scale.
template <class S>
class SlotWeights {
 public:
  SlotParts<S> parts{};
  S scale{};
  std::vector<S> points;  ///< By slot, and padded. A run has none, since it marks no item.

  void set(double theta, const Stage& stage) {
    const int slots = stage.size() + 1;
    side_ = stage.step->side;
    parts = tables_.parts_for(theta, stage, from_log<S>(0), [&](int longest) {
      QTable<S> q(theta, longest);
      tables_.passing.swap(q.power);
      tables_.length.swap(q.number);
    });
    scale =
        parts.length[stage.merged() + 1] / (parts.length[slots] * tables_.passing[stage.step->ahead.size()]);
    points.resize(stage.step->kind == Step::Kind::run ? 0 : padded(slots));
    for (int slot = 0; slot < std::ssize(points); ++slot) points[slot] = range(slot, slot + 1);
  }

  /// Returns the weight of the slots begin..end-1.
  S range(int begin, int end) const {
    return parts.head[begin] * parts.length[end - begin] * parts.tail[end - 1] * scale;
  }

  /// The factor on the slots of a gap for the marks ahead (insertion.hpp). The scale has the rest of it.
  S overtaking(MarksAhead ahead, int gap) const {
    const S power = tables_.passing[ahead.overtaken(gap)];
    return power * power;
  }

  const S* ones() const { return tables_.level(); }

  /// A slot of the range: a draw, or for Best the likeliest.
  int pick_slot(int begin, int end, Random& random) const {
    const int passed = static_cast<int>(pick<S>(std::span(parts.length + 1, end - begin), random));
    return side_ == Side::left ? begin + passed : end - 1 - passed;
  }

 private:
  SlotTables<S> tables_;
  Side side_ = Side::right;
};

/// The mean inversions that a stage's item makes. Those of a range of slots are the sum of its parts.
template <class S>
class SlotInversions {
 public:
  SlotParts<S> parts{};
  std::vector<S> points;
  /// The derivative in theta of the logarithm of SlotWeights' scale. Over a step's items, these add up to the
  /// step's expected inversions without evidence.
  double prior = 0;

  void set(double theta, const Stage& stage) {
    const int slots = stage.size() + 1;
    parts = tables_.parts_for(theta, stage, S{}, [&](int longest) {
      tables_.passing = tables_.length = {S{}};
      for_each_q_mean(1, longest, theta, [&](double mean) {
        tables_.passing.emplace_back(tables_.length.size());
        tables_.length.emplace_back(mean);
      });
    });
    prior = static_cast<double>(parts.length[slots]) - static_cast<double>(parts.length[stage.merged() + 1]) +
            stage.step->ahead.size();
    points.resize(stage.step->kind == Step::Kind::run ? 0 : padded(slots));
    for (int slot = 0; slot < std::ssize(points); ++slot) points[slot] = range(slot, slot + 1);
  }

  S range(int begin, int end) const {
    return parts.head[begin] + parts.length[end - begin] + parts.tail[end - 1];
  }
  static S overtaking(MarksAhead ahead, int gap) { return S(2 * ahead.overtaken(gap)); }

 private:
  SlotTables<S> tables_;
};

}  // namespace mallownet

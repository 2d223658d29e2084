#include "sweep/insertion/merge_moves.hpp"

#include <algorithm>

namespace mallownet {
namespace {

const std::vector<int> no_mark_yet{};
const std::vector<int> all_marks_in{-1};

}  // namespace

MergeMoves::MergeMoves(const Step& step, const Patterns& own, const Patterns& other)
    : step_(step),
      other_(other),
      own_bounds_(static_cast<int>(own[0].marks.size())),
      bounds_(own_bounds_ + static_cast<int>(other[0].marks.size())),
      simplex_(step.count, std::ranges::max(other.widths())),
      layout_(simplex_, other.widths(), step.count),
      survives_(bounds_),
      to_come_(bounds_) {
  for (const Bound& bound : step.bounds)
    for (const int source : bound.sources) survives_[source] = true;
}

void MergeMoves::add(TransitionBuilder& builder, const Patterns& sources, int position) {
  const int later = step_.count - 1 - position;
  for (int source = 0; source < sources.size(); ++source) {
    const Pattern& pattern = sources[source];
    const auto go = [&](const std::vector<int>& tag, bool is_mark) {
      insert(builder, pattern, source, position, tag, is_mark);
    };
    if (pattern.tag == all_marks_in) {
      go(all_marks_in, false);
    } else if (pattern.tag != no_mark_yet) {
      go(pattern.tag, true);
      if (other_[pattern.tag[0]].width < std::ssize(pattern.tag) + later) go(pattern.tag, false);
    } else if (bounds_ == own_bounds_) {
      go({0}, false);
    } else {
      for (int block = 0; block < other_.size(); ++block)
        if (other_[block].width <= later + 1) go({block}, true);
      if (later > 0) go(no_mark_yet, false);
    }
  }
}

void MergeMoves::insert(TransitionBuilder& builder, const Pattern& pattern, int source, int position,
                        std::vector<int> tag, bool is_mark) {
  const int mark = static_cast<int>(tag.size()) - 1;
  const Pattern* block = tag == no_mark_yet || tag == all_marks_in ? nullptr : &other_[tag[0]];
  std::vector<bool> arrives(bounds_);
  for (int b = own_bounds_; b < bounds_; ++b) {
    arrives[b] = is_mark && block->marks[b - own_bounds_] == mark;
    to_come_[b] = block ? block->marks[b - own_bounds_] >= mark + is_mark : tag == no_mark_yet;
  }

  int first_gap = position == 0 ? 0 : pattern.marks.back() + 1;
  int last_gap = pattern.width;
  for (const auto& [early, late] : step_.checks) {
    if (arrives[late]) first_gap = std::max(first_gap, pattern.marks[early] + 1);
    if (late < own_bounds_ && (arrives[early] || to_come_[early]))
      last_gap = std::min(last_gap, pattern.marks[late]);
  }

  std::size_t factor = 0;
  if (is_mark) tag.push_back(position);
  if (block && std::ssize(tag) == block->width + 1) {
    Positions cell = Positions::first(step_.count, block->width);
    std::copy(tag.begin() + 1, tag.end(), cell.at.begin());
    factor = layout_.start(tag[0]) + simplex_.index(cell);
    tag = all_marks_in;
  }

  const bool is_last = position + 1 == step_.count;
  std::vector<int> final_places;
  for (int gap = first_gap; gap <= last_gap; ++gap) {
    places_.assign(bounds_ + 1, place_of_gap(gap));
    for (int b = 0; b < bounds_; ++b)
      if (!arrives[b]) places_[b] = b < std::ssize(pattern.marks) ? place_of_mark(pattern.marks[b]) : -1;
    int wrong = 0;  // A bound that is forgotten has the place -1, and lies before the cursor.
    for (const auto& [winner, loser, count] : step_.reports)
      if (arrives[std::max(winner, loser)] && places_[loser] < places_[winner]) wrong += count;
    forget_unneeded();
    if (is_last) place_bounds(step_, places_, -1, final_places);
    builder.add(source, gap, is_last ? final_places : places_, is_last ? no_mark_yet : tag, factor, wrong);
  }
}

// A bound of the own list waits for its checks and reports, unless the cursor has passed it, which settles
// them.
void MergeMoves::forget_unneeded() {
  std::vector<bool> needed = survives_;
  for (const auto& [early, late] : step_.checks) {
    if (to_come_[early]) needed[late] = true;
    if (to_come_[late] && places_[early] > places_.back()) needed[early] = true;
  }
  for (const SettledReport& report : step_.reports)
    if (const auto [own, other] = std::minmax(report.winner, report.loser);
        to_come_[other] && places_[own] > places_.back())
      needed[own] = true;
  for (int b = 0; b < bounds_; ++b)
    if (!needed[b]) places_[b] = -1;
}

}  // namespace mallownet

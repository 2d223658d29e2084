#include "sweep/insertion/patterns.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {

void place_bounds(const Step& step, const std::vector<int>& old_places, int item_place,
                  std::vector<int>& places) {
  places.clear();
  for (const Bound& bound : step.bounds)
    places.push_back(bound.position(item_place, [&](int source) { return old_places[source]; }));
}

void TransitionBuilder::add(int source, int gap, const std::vector<int>& places, const std::vector<int>& tag,
                            std::size_t factor, int wrong_reports, MarksAhead ahead) {
  assert(gap >= 0 && gap <= sources_[source].width);
  std::uint64_t used = 0;
  std::uint32_t kept = 0;
  for (const int place : places) {
    if (place < 0) continue;
    used |= std::uint64_t{1} << place;
    if (place % 2 == 1) kept |= 1U << (place / 2);
  }
  pattern_.marks.clear();
  for (const int place : places)
    pattern_.marks.push_back(place < 0 ? -1 : std::popcount(used & ((std::uint64_t{1} << place) - 1)));
  pattern_.tag = tag;
  pattern_.width = std::popcount(used);

  const Move move{source,
                  targets_.number_of(pattern_),
                  gap,
                  gap,
                  (used >> place_of_gap(gap) & 1) != 0,
                  kept,
                  factor,
                  wrong_reports,
                  ahead};
  const auto key = [](const Move& m) {
    return std::tuple(m.source, m.target, m.marks_item, m.kept, m.factor, m.wrong_reports);
  };
  if (!move.marks_item && !moves_.empty() && key(moves_.back()) == key(move) &&
      moves_.back().last_gap + 1 == gap) {
    moves_.back().last_gap = gap;
  } else {
    moves_.push_back(move);
  }
}

Blocks::Blocks(std::vector<int> own_widths, const std::vector<Move>& moves, int Move::*block)
    : widths(std::move(own_widths)), first_move(widths.size(), -1), next_move(moves.size()) {
  for (int m = int_size(moves); m-- > 0;) next_move[m] = std::exchange(first_move[moves[m].*block], m);
}

void add_insertion(TransitionBuilder& builder, const Patterns& sources, const Step& step,
                   std::size_t factor) {
  std::vector<int> old_places;
  std::vector<int> places;
  for (int source = 0; source < sources.size(); ++source) {
    const std::vector<int>& marks = sources[source].marks;
    int first_gap = 0;
    int last_gap = sources[source].width;
    for (const int bound : step.after) first_gap = std::max(first_gap, marks[bound] + 1);
    for (const int bound : step.before) last_gap = std::min(last_gap, marks[bound]);
    MarksAhead ahead{.side = step.side};
    for (const int bound : step.ahead) ahead.mask |= 1U << marks[bound];
    old_places.resize(marks.size());
    std::ranges::transform(marks, old_places.begin(), place_of_mark);
    for (int gap = first_gap; gap <= last_gap; ++gap) {
      place_bounds(step, old_places, place_of_gap(gap), places);
      const auto place = [&](int bound) {
        return bound == SettledReport::new_item ? place_of_gap(gap) : old_places[bound];
      };
      int wrong = 0;
      for (const auto& [winner, loser, count] : step.reports)
        wrong += place(loser) < place(winner) ? count : 0;
      builder.add(source, gap, places, {}, factor, wrong, ahead);
    }
  }
}

}  // namespace mallownet

#pragma once

#include "sweep/insertion/forward.hpp"

namespace mallownet {

/// One way into a cell: from a cell of the layer before, by a slot in begin..end-1.
template <class S>
struct Arrival {
  std::size_t source;
  int begin;
  int end;
  std::size_t factor;
  S weight;  ///< It is the slots' weight times the factor.
};

/// Lists the ways into the cells of a stage's layer, one cell at a time.
template <class S>
class Predecessors {
 public:
  Predecessors(const Stage& stage, const Simplex& simplex, const SlotWeights<S>& weights,
               const MoveFactors<S>& factors)
      : transition_(*stage.transition),
        size_(stage.size()),
        simplex_(simplex),
        weights_(weights),
        factors_(factors),
        sources_(stage.sources(simplex)),
        targets_(stage.targets(simplex)) {}

  const std::vector<Arrival<S>>& of(std::size_t cell) {
    arrivals_.clear();
    const int block = targets_.block_of(cell);
    const Positions known =
        simplex_.positions(cell - targets_.start(block), size_ + 1, transition_.targets.widths[block]);
    for (int m = transition_.targets.first_move[block]; m >= 0; m = transition_.targets.next_move[m]) {
      const Move& move = transition_.moves[m];
      // The source's marks, and the item if it is marked, in the longer list. Dropped marks are -1 for now.
      Positions all = Positions::first(size_ + 1, transition_.sources.widths[move.source] + move.marks_item);
      for (int i = 0, next = 0; i < all.width; ++i) {
        const bool is_item = move.marks_item && i == move.first_gap;
        const int mark = i - (move.marks_item && i > move.first_gap);
        all.at[i] = is_item || (move.kept >> mark & 1) ? known.at[next++] : -1;
      }
      factor_ = factors_.of(move);
      place_dropped(move, all, 0);
    }
    return arrivals_;
  }

 private:
  void place_dropped(const Move& move, Positions& all, int i) {
    while (i < all.width && all.at[i] >= 0) ++i;
    if (i == all.width) return list_slots(move, all);
    int next_known = i + 1;
    while (all.at[next_known] < 0) ++next_known;
    for (all.at[i] = all.gap_begin(i); all.at[i] + next_known - i <= all.at[next_known]; ++all.at[i])
      place_dropped(move, all, i + 1);
    all.at[i] = -1;
  }

  void list_slots(const Move& move, const Positions& all) {
    const int item = move.marks_item ? 1 : 0;
    for (int gap = move.first_gap; gap <= move.last_gap; ++gap) {
      const int begin = move.marks_item ? all.at[gap] : all.gap_begin(gap);
      const int end = all.at[gap] + item;
      if (begin == end) continue;
      const std::size_t source = sources_.start(move.source) + simplex_.sum(all, 0, gap) +
                                 simplex_.sum(all, gap + item, all.width, -item, -1);
      const S weight = weights_.range(begin, end) * weights_.overtaking(move.ahead, gap) * factor_;
      arrivals_.push_back({source, begin, end, move.factor, weight});
    }
  }

  const Transition& transition_;
  int size_;
  const Simplex& simplex_;
  const SlotWeights<S>& weights_;
  MoveFactors<S> factors_;
  S factor_{};  // It belongs to the move in hand.
  LayerLayout sources_;
  LayerLayout targets_;
  std::vector<Arrival<S>> arrivals_;
};

}  // namespace mallownet

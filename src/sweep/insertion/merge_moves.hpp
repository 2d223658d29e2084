#pragma once

#include "sweep/insertion/patterns.hpp"
#include "sweep/insertion/simplex.hpp"

namespace mallownet {

/// A merge as insertions: the other list's items go in best first, each after the one before, which a cursor
/// marks. Any of them may be the other list's next mark. Once all its marks are in, they name a cell of its
/// last layer, and the weight is multiplied by that.
///
/// Meanwhile a pattern holds the bounds of both lists and the cursor. Its tag is the other list's block and
/// the positions of the marks that are in.
class MergeMoves {
 public:
  MergeMoves(const Step& step, const Patterns& own, const Patterns& other);

  /// Adds the moves of the other list's item at `position`.
  void add(TransitionBuilder& builder, const Patterns& sources, int position);

 private:
  void insert(TransitionBuilder& builder, const Pattern& pattern, int source, int position,
              std::vector<int> tag, bool is_mark);
  void forget_unneeded();

  const Step& step_;
  const Patterns& other_;
  int own_bounds_;
  int bounds_;
  Simplex simplex_;
  LayerLayout layout_;
  std::vector<bool> survives_;  // By bound: whether a bound after the merge is made of it.
  std::vector<bool> to_come_;
  std::vector<int> places_;
};

}  // namespace mallownet

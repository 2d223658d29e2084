#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mallownet/network.hpp"
#include "plan/plan.hpp"

// What each variable of a compiled network is called, and what it means. People count positions from 1.
namespace mallownet {

/// One thing said twice: as part of a variable's name, and in prose.
struct Phrase {
  std::string word;
  std::string text;
};

/// What the items of one piece are called.
struct Vocabulary {
  std::vector<Phrase> items;
  Group numbers;  ///< In the whole problem. A piece may skip some.
  /// In order. A smaller piece decides their order, and here each only holds a place for one of its items.
  Group stand_ins;
  bool one_theta;     ///< Otherwise the items of a run are stand-ins too.
  bool has_symbols;   ///< Variables get the paper's symbols.
  bool names_states;  ///< Otherwise positions, counts and sets go without names.
};

/// A word for each item: ASCII letters, digits and underscores, and no two alike.
std::vector<std::string> item_words(const ItemNames& names);

/// Names a variable and its states, the first of which stands for the value `low`. Most layouts are tried and
/// dropped, so it is called only for the one that is kept.
using Label = std::function<void(Variable&, int low, const Vocabulary&)>;

/// Numbers the variables that would share a name or a meaning.
void tell_apart(std::vector<Variable>& variables);

/// So many members of a bound are named.
constexpr std::size_t most_members_named = 8;

namespace label {

// Insertion. Each is about the list after `step`.
Label slot(const Step& step);
Label position(const Bound& bound, const Step& step);
/// The extreme of only so many of the positions that make up the bound.
Label partial_position(const Bound& bound, const Step& step, int parts);
Label lands_above(const Step& step, const Bound& bound);
Label count_above(const Step& run, const Bound& bound);
Label allowed(const Step& step);
Label allowed(const Step& step, const Bound& limit, Landing landing);

// Merges. Ranks count from 0.
Label side(const Step& merge, int rank);
Label taken(const Step& merge, int rank);
Label merging_position(const Bound& bound, const Step& merge, int rank);
Label allowed_side(const Step& merge, int rank);
Label allowed_order(const Bound& early, const Bound& late);

// Selection, once `picked` items are picked.
/// Part of a set: so many of some interchangeable items.
struct Share {
  Interval items;
  int count;
};
/// sets(state) lists the whole set, or if it is past most_members_named, only the items that can come last in
/// it.
Label top(int picked, std::function<std::vector<Share>(int state)> sets);
Label allowed_pick(int picked, bool has_reports);
Label count_above_within(Item item, int picked);
Label beats_within(Item item, Item rival, int picked);

// Reports.
Label ends_above(Item item, Item rival);
Label report(Item winner, Item loser);

// Queries.
Label rank(Item item);
Label beats(Item item, Item rival);

/// The hidden flag that an observed variable copies.
Label flag_of(Label allowed);

}  // namespace label

}  // namespace mallownet

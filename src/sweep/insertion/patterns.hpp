#pragma once

#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"
#include "support/sequences.hpp"

// The tracked bounds lie on a few distinct items, the marks. A pattern says which mark each bound is on. The
// evidence restricts patterns only, so each pattern owns a dense block of every placement of its marks.
namespace mallownet {

/// The marks on early items that lie beyond a new item in the reference.
struct MarksAhead {
  std::uint32_t mask = 0;
  Side side = Side::right;  ///< The new item's.

  /// How many of them an item in `gap` overtakes, which inverts it with them.
  int overtaken(int gap) const {
    return std::popcount(side == Side::left ? mask >> gap : mask & ((std::uint32_t{1} << gap) - 1));
  }
};

/// How part of a block's weight reaches a block of the next layer as an item is inserted.
struct Move {
  int source;
  int target;
  int first_gap;
  int last_gap;
  bool marks_item;     ///< Then there is just one gap.
  std::uint32_t kept;  ///< A mask of the source's marks.
  std::size_t factor;  ///< The cell of a merged branch's last layer to multiply by, or 0.
  int wrong_reports;   ///< So many of the reports that it settles are wrong.
  MarksAhead ahead;
};

/// The blocks on one side of a Transition, and the moves at each, as linked lists that end in -1.
struct Blocks {
  std::vector<int> widths;
  std::vector<int> first_move;
  std::vector<int> next_move;  ///< By move.

  Blocks(std::vector<int> own_widths, const std::vector<Move>& moves, int Move::*block);
};

struct Transition {
  Blocks sources;
  Blocks targets;
  std::vector<Move> moves;
};

struct Pattern {
  std::vector<int> marks;  ///< By bound; -1 for one that is not needed.
  std::vector<int> tag{};  ///< Anything else that keeps blocks apart.
  int width = 0;

  bool operator==(const Pattern&) const = default;
};

/// Patterns, numbered as they first appear.
class Patterns {
 public:
  int size() const { return int_size(list_); }
  const Pattern& operator[](int block) const { return list_[block]; }
  int number_of(const Pattern& pattern) {
    const auto [entry, is_new] = numbers_.try_emplace(pattern, size());
    if (is_new) list_.push_back(pattern);
    return entry->second;
  }

  std::vector<int> widths() const { return transformed(list_, &Pattern::width); }

 private:
  struct Hash {
    std::size_t operator()(const Pattern& p) const { return boost::hash_value(std::tie(p.marks, p.tag)); }
  };
  std::vector<Pattern> list_;
  std::unordered_map<Pattern, int, Hash> numbers_;
};

/// Places compare marks with a new item: mark i has place 2i + 1, and an item in gap g has place 2g.
constexpr int place_of_mark(int mark) { return mark < 0 ? -1 : 2 * mark + 1; }
constexpr int place_of_gap(int gap) { return 2 * gap; }

/// The places of a step's new bounds, given those of its old bounds and of its item.
void place_bounds(const Step& step, const std::vector<int>& old_places, int item_place,
                  std::vector<int>& places);

/// Collects the moves of one insertion.
class TransitionBuilder {
 public:
  TransitionBuilder(const Patterns& sources, Patterns& targets) : sources_(sources), targets_(targets) {}

  /// An item in `gap` leads from `source` to the pattern whose bounds have `places`.
  void add(int source, int gap, const std::vector<int>& places, const std::vector<int>& tag = {},
           std::size_t factor = 0, int wrong_reports = 0, MarksAhead ahead = {});
  Transition finish() && {
    return {{sources_.widths(), moves_, &Move::source},
            {targets_.widths(), moves_, &Move::target},
            std::move(moves_)};
  }

 private:
  const Patterns& sources_;
  Patterns& targets_;
  Pattern pattern_;
  std::vector<Move> moves_;
};

/// Adds the moves of an Insert step, or of one item of a Run, each with the given Move::factor.
void add_insertion(TransitionBuilder& builder, const Patterns& sources, const Step& step, std::size_t factor);

}  // namespace mallownet

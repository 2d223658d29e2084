#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "plan/pieces.hpp"
#include "ranking/relations.hpp"
#include "support/sequences.hpp"

// The selection sweep builds a ranking from the top. Its state is the set of items picked so far, an ideal of
// the evidence.
namespace mallownet {

using Word = std::uint64_t;
constexpr int word_bits = 64;

/// Sets of items, as so many words of bits.
struct SetOps {
  int words;

  static bool has(const Word* set, int bit) { return set[bit >> 6] >> (bit & 63) & 1; }
  static void flip(Word* set, int bit) { set[bit >> 6] ^= Word{1} << (bit & 63); }

  /// How many of `these` are not in `set`.
  int missing(const Word* these, const Word* set) const {
    int count = std::popcount(these[0] & ~set[0]);
    for (int w = 1; w < words; ++w) count += std::popcount(these[w] & ~set[w]);
    return count;
  }

  bool includes(const Word* set, const Word* part) const {
    Word lacking = part[0] & ~set[0];
    for (int w = 1; w < words; ++w) lacking |= part[w] & ~set[w];
    return lacking == 0;
  }

  bool meet(const Word* a, const Word* b) const {
    for (int w = 0; w < words; ++w)
      if ((a[w] & b[w]) != 0) return true;
    return false;
  }

  static int count_below(const Word* set, int bit) {
    int count = 0;
    for (; bit > 63; bit -= 64) count += std::popcount(*set++);
    return bit == 0 ? count : count + std::popcount(*set << (64 - bit));
  }
  int count(const Word* set) const { return count_below(set, 64 * words); }

  /// The lowest bit in the set, or the number of all bits if the set is empty.
  int lowest(const Word* set) const {
    int w = 0;
    while (w + 1 < words && set[w] == 0) ++w;
    return 64 * w + std::countr_zero(set[w]);
  }

  void add(Word* set, const Word* more) const {
    for (int w = 0; w < words; ++w) set[w] |= more[w];
  }

  /// Compares two sets as numbers, which is how the ideals of a level are sorted.
  bool less(const Word* a, const Word* b) const {
    int w = words - 1;
    while (w > 0 && a[w] == b[w]) --w;
    return a[w] < b[w];
  }

  template <class Visit>
  void for_each(const Word* set, const Visit& visit) const {
    for (int w = 0; w < words; ++w)
      for (Word rest = set[w]; rest != 0; rest &= rest - 1) visit(64 * w + std::countr_zero(rest));
  }
};

/// The set of one bit.
inline Word only(int bit) { return Word{1} << bit; }

void for_each_in(Word set, const auto& visit) { SetOps{1}.for_each(&set, visit); }

/// One pick, which leads to or from the ideal `other` of an adjacent level.
struct Pick {
  std::uint32_t other;
  int bit;
};

/// The picks at each ideal of a level, by ascending bit.
struct Picks {
  std::vector<std::uint32_t> starts{0};
  std::vector<Pick> all{};

  std::span<const Pick> at(std::size_t ideal) const {
    return {all.data() + starts[ideal], all.data() + starts[ideal + 1]};
  }
};

/// The ideals of one size, ascending.
struct Level {
  int words = 0;
  std::vector<Word> sets{};
  Picks arrivals{};
  /// By ideal: the first of the next level's that are this one and a new lowest bit.
  std::vector<std::uint32_t> first_extension{0};

  std::size_t size() const { return arrivals.starts.size() - 1; }
  const Word* picked(std::size_t ideal) const { return &sets[2 * ideal * words]; }
  /// The items that may be picked next.
  const Word* addable(std::size_t ideal) const { return picked(ideal) + words; }
  /// The arrivals of `next`, as they leave this level.
  Picks departures(const Level& next) const;
};

/// The lattice of ideals. An item's bit is higher than the bits of all that it beats.
class Lattice {
 public:
  static constexpr int max_items = 10'000;  // The masks are quadratic.

  enum class Twins { chained, apart };

  /// Twins are a closed interval of items with the same relations, and no reports. Their order among
  /// themselves is independent of all else, so a chain can stand for it, and a count for their part of the
  /// state.
  Lattice(const Model& model, const Relations& relations, Twins twins);
  /// The order among the items that are kept, with all that it implies through the others.
  Lattice restricted_to(const std::vector<bool>& kept) const;

  int size() const { return int_size(item_); }
  SetOps sets() const { return sets_; }
  Item item(int bit) const { return item_[bit]; }
  /// -1 for an item that was not kept.
  int bit(Item item) const { return bit_[item]; }
  const std::vector<Interval>& chained_twins() const { return twins_; }

  /// The items here that must beat any item of the model, and those that it must beat.
  const Word* winners(Item item) const { return &winners_[std::size_t{1} * item * sets_.words]; }
  const Word* losers(Item item) const { return &losers_[std::size_t{1} * item * sets_.words]; }
  bool is_unblocked(Item item, const Word* picked) const { return sets_.includes(picked, winners(item)); }

  Level first_level() const;
  /// `before` is the level before `last`, if there is one.
  Level level_after(const Level& last, const Level& before) const;
  std::vector<Level> all_levels() const {
    std::vector<Level> levels{first_level()};
    for (int level = 0; level < size(); ++level)
      levels.push_back(level_after(levels[level], levels[std::max(level - 1, 0)]));
    return levels;
  }

 private:
  using Arcs = std::vector<std::pair<Item, Item>>;  // (winner, loser). An item wins only after its last loss.

  Lattice() = default;
  void link(int model_size);
  void count_extensions(Level& level) const {
    level.first_extension.resize(level.size() + 1);
    for (std::size_t i = 0; i < level.size(); ++i)
      level.first_extension[i + 1] =
          level.first_extension[i] + SetOps::count_below(level.addable(i), sets_.lowest(level.picked(i)));
  }

  SetOps sets_{};
  std::vector<Item> item_;
  std::vector<int> bit_;
  std::vector<Interval> twins_;
  Arcs arcs_;
  std::vector<Word> winners_;
  std::vector<Word> losers_;
  std::vector<std::vector<int>> children_;  // By bit: the Hasse diagram.
};

}  // namespace mallownet

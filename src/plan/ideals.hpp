#pragma once

#include <algorithm>
#include <bit>
#include <boost/iterator/counting_iterator.hpp>
#include <cstdint>
#include <vector>

#include "plan/independence.hpp"
#include "ranking/relations.hpp"

// The selection sweep builds a ranking from the top. Its state is the set of items picked so far, an ideal of
// the evidence.
namespace mallownet {

using Word = std::uint64_t;

/// Sets of a fixed number of words, which is known at compile time unless Words is 0.
template <int Words>
struct SetOps {
  int runtime_words;

  int words() const { return Words > 0 ? Words : runtime_words; }
  bool has(const Word* set, int bit) const { return set[word_of(bit)] >> (bit & 63) & 1; }
  void flip(Word* set, int bit) const { set[word_of(bit)] ^= Word{1} << (bit & 63); }
  int word_of(int bit) const { return Words == 1 ? 0 : bit >> 6; }

  /// How many of `these` are not in `set`.
  int missing(const Word* these, const Word* set) const {
    int count = 0;
    for (int w = 0; w < words(); ++w) count += std::popcount(these[w] & ~set[w]);
    return count;
  }

  /// The lowest bit, or -1.
  int lowest(const Word* set) const {
    for (int w = 0; w < words(); ++w)
      if (set[w] != 0) return 64 * w + std::countr_zero(set[w]);
    return -1;
  }

  /// In the order of the walk.
  bool less(const Word* a, const Word* b) const {
    int w = words() - 1;
    while (w > 0 && a[w] == b[w]) --w;
    return a[w] < b[w];
  }

  template <class Visit>
  void for_each(const Word* set, const Visit& visit) const {
    for (int w = 0; w < words(); ++w)
      for (Word rest = set[w]; rest != 0; rest &= rest - 1) visit(64 * w + std::countr_zero(rest));
  }
};

/// The first of 0..count-1 that is not `before`, where those that are come first.
template <class Index, class Before>
Index first_not(Index count, const Before& before) {
  return *std::partition_point(boost::counting_iterator<Index>(0), boost::counting_iterator<Index>(count),
                               before);
}

/// Three sets that lie one after another in memory.
struct Ideal {
  const Word* picked;
  const Word* addable;    ///< The items that may be picked next.
  const Word* removable;  ///< The items that may have been picked last.
};

/// The lattice of ideals. An item's bit is higher than the bits of all that it beats.
class Lattice {
 public:
  static constexpr int max_items = 10'000;  // The masks are quadratic.

  enum class Twins { chained, apart };

  /// Twins are a closed interval of items with the same relations. Their order among themselves is
  /// independent of all else, so a chain can stand for it, and a count for their part of the state.
  Lattice(const Model& model, const Relations& relations, Twins twins);

  int size() const { return static_cast<int>(item_.size()); }
  int words() const { return words_; }
  Item item(int bit) const { return item_[bit]; }
  int bit(Item item) const { return bit_[item]; }
  const std::vector<Interval>& chained_twins() const { return twins_; }
  /// The items on the longest chain.
  int height() const { return height_; }

  /// Whether all that must beat the item are picked.
  template <int Words>
  bool is_unblocked(SetOps<Words> sets, int bit, const Word* picked) const {
    return sets.missing(&parents_[bit * sets.words()], picked) == 0;
  }

  /// Exact on narrow orders, and otherwise seldom off by half. It stops once the count passes `enough`.
  double estimate_ideals(double enough) const;

  /// Calls visit(ideal, items picked) in ascending order of `picked`, so each ideal follows its subsets.
  template <int Words, class Visit>
  void walk(SetOps<Words> sets, Visit&& visit) const;

 private:
  int words_;
  int height_ = 1;
  std::vector<Item> item_;
  std::vector<int> bit_;
  std::vector<Interval> twins_;
  std::vector<Word> parents_;               // A set for each bit.
  std::vector<std::vector<int>> children_;  // By bit.
};

// The next ideal gains the lowest addable bit and loses all below that. Less the new bit, it is on the stack.
template <int Words, class Visit>
void Lattice::walk(SetOps<Words> sets, Visit&& visit) const {
  const int words = sets.words();
  std::vector<Word> stack((size() + 1) * 3 * words);
  for (int bit = 0; bit < size(); ++bit)
    if (sets.lowest(&parents_[bit * words]) < 0) sets.flip(&stack[words], bit);

  for (int depth = 0;;) {
    const Word* here = &stack[depth * 3 * words];
    visit(Ideal{here, here + words, here + 2 * words}, depth);
    const int bit = sets.lowest(here + words);
    if (bit < 0) return;
    for (int w = 0; w < sets.word_of(bit); ++w) depth -= std::popcount(here[w]);
    depth -= std::popcount(here[sets.word_of(bit)] & ((Word{1} << (bit & 63)) - 1));

    const Word* from = &stack[depth * 3 * words];
    Word* to = &stack[++depth * 3 * words];
    for (int w = 0; w < words; ++w) {
      to[w] = from[w];
      to[words + w] = from[words + w];
      to[2 * words + w] = from[2 * words + w] & ~parents_[bit * words + w];
    }
    for (int set = 0; set < 3; ++set) sets.flip(to + set * words, bit);
    for (const int child : children_[bit])
      to[words + sets.word_of(child)] |= Word{is_unblocked(sets, child, to)} << (child & 63);
  }
}

}  // namespace mallownet

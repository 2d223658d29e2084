#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "numeric/packet.hpp"
#include "support/sequences.hpp"

// A block holds a weight for every way to place `width` marks at distinct, ascending positions in a list of
// `size` items. The first mark varies fastest. Its rows are padded with zeros to whole vectors.
namespace mallownet {

constexpr int max_marks = 24;

/// The marks' positions, and after them the list's size.
struct Positions {
  int width;
  std::array<int, max_marks + 2> at;

  static Positions first(int size, int width) {
    assert(width >= 0 && width <= max_marks + 1 && width <= size);
    Positions p;
    p.width = width;
    for (int i = 0; i < width; ++i) p.at[i] = i;
    p.at[width] = size;
    return p;
  }

  /// Moves marks from..to-1 to their next placement in memory order, if there is one.
  bool advance(int from, int to) {
    for (int i = from; i < to; ++i) {
      if (++at[i] < at[i + 1]) return true;
      at[i] = i;
    }
    return false;
  }

  /// Gap g lies between marks g - 1 and g.
  int gap_begin(int gap) const { return gap == 0 ? 0 : at[gap - 1] + 1; }
};

/// A cell's index is a sum of one offset for each mark, whatever the list's size.
class Simplex {
 public:
  Simplex(int max_size, int max_width) : stride_(max_size + 1), offsets_(stride_ * (max_width + 1)) {
    for (int p = 1; p <= max_size; ++p) offsets_[p] = p;
    for (int mark = 1; mark <= max_width; ++mark)
      for (int p = 1; p <= max_size; ++p)
        offsets_[mark * stride_ + p] = offset(mark, p - 1) + cells(p - 1, mark);
  }

  std::size_t offset(int mark, int position) const {
    assert(position >= 0 && std::cmp_less(position, stride_));
    return offsets_[mark * stride_ + position];
  }
  std::size_t cells(int size, int width) const {
    return width > 1 ? offset(width - 1, size) : padded(width == 0 ? 1 : size);
  }

  /// With `mark` at `position` and the later marks fixed, the earlier ones fill a line of so many adjacent
  /// cells. Each line is laid out as the start of the next.
  std::size_t line(int mark, int position) const { return mark > 1 ? offset(mark - 1, position) : position; }

  /// The offsets of marks from..to-1, as if `renumber` were added to their numbers and `shift` to their
  /// positions.
  std::size_t sum(const Positions& p, int from, int to, int renumber = 0, int shift = 0) const {
    std::size_t index = 0;
    for (int i = from; i < to; ++i) index += offset(i + renumber, p.at[i] + shift);
    return index;
  }

  std::size_t index(const Positions& p) const { return sum(p, 0, p.width); }

  Positions positions(std::size_t index, int size, int width) const {
    Positions p = Positions::first(size, width);
    for (int mark = width - 1; mark >= 0; --mark) {
      const std::size_t* row = &offsets_[mark * stride_];
      p.at[mark] = static_cast<int>(std::upper_bound(row, row + p.at[mark + 1], index) - row) - 1;
      index -= row[p.at[mark]];
    }
    return p;
  }

 private:
  std::size_t stride_;
  std::vector<std::size_t> offsets_;
};

/// A block, or one being made.
template <class S>
struct Slab {
  S* cells;
  int size;
  int width;
};

/// Blocks side by side in one buffer, with a margin at each end for the stencil to read.
class LayerLayout {
 public:
  static constexpr std::size_t margin = 2 * lanes;

  LayerLayout(const Simplex& simplex, std::span<const int> widths, int size)
      : starts_(widths.size() + 1, margin) {
    for (std::size_t b = 0; b < widths.size(); ++b)
      starts_[b + 1] = starts_[b] + simplex.cells(size, widths[b]);
  }

  std::size_t start(int block) const { return starts_[block]; }
  std::size_t end() const { return starts_.back(); }
  std::size_t cells() const { return end() + margin; }
  template <class S>
  void clear_margins(S* layer) const {
    std::fill_n(layer, margin, S{});
    std::fill_n(layer + end(), margin, S{});
  }
  int block_of(std::size_t cell) const { return count_less(starts_, cell + 1) - 1; }

 private:
  std::vector<std::size_t> starts_;
};

}  // namespace mallownet

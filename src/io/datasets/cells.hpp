#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/problems/evidence.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

/// In a data frame's cell that holds a list, `name_mark` comes before each name, and `place_mark` after each
/// place. No name can hold these control characters, so nothing is quoted. The second counts as white space.
inline constexpr char name_mark = '\x1F', place_mark = '\f';

/// One row of Cells, which must outlive it.
class CellRow {
 public:
  int line = 0;
  bool has_quotes = false;

  int size() const { return size_; }
  /// Without the empty cells at its end.
  int used_size() const {
    int used = size_;
    while (used > 0 && bounds_[used - 1] == bounds_[used]) --used;
    return used;
  }
  /// Empty before the first cell and past the last.
  std::string_view operator[](int column) const {
    if (column < 0 || column >= size_) return {};
    return {text_ + bounds_[column], bounds_[column + 1] - bounds_[column]};
  }
  template <class Test>
  int count(Test test) const {
    int passed = 0;
    for (int c = 0; c < size_; ++c) passed += test((*this)[c]) ? 1 : 0;
    return passed;
  }
  bool has(std::string_view cell) const {
    return count([&](std::string_view own) { return own == cell; }) > 0;
  }
  bool operator==(const CellRow& other) const {
    for (int c = 0; c < std::max(size_, other.size_); ++c)
      if ((*this)[c] != other[c]) return false;
    return true;
  }

 private:
  friend class Cells;
  int size_ = 0;
  const char* text_ = nullptr;
  const unsigned* bounds_ = nullptr;
};

using Records = std::span<const CellRow>;

/// The trimmed cells of a file or a data frame, without a file's blank rows. Nothing in them has a meaning
/// yet.
class Cells {
 public:
  std::string source;
  bool is_frame = false;
  int index_columns = 0;  ///< As in DataFrame.
  std::vector<CellRow> records;

  explicit Cells(std::string name) : source(std::move(name)) {}
  Cells(Cells&&) = default;  // A copy's records would point into the original.

  /// A line break inside the cell, as in a wrapped heading, becomes a space. Throws LimitError.
  void add(std::string_view cell) {
    cell = trimmed(cell);
    for (std::size_t i = 0; i < cell.size(); ++i)
      if (!is_control(cell[i]) || (is_frame && (cell[i] == name_mark || cell[i] == place_mark)))
        text_.push_back(cell[i]);
      else if (i > 0 && !is_control(cell[i - 1]))
        text_.push_back(' ');
    require_mention_count(bounds_.size(), source);
    bounds_.push_back(static_cast<unsigned>(text_.size()));
  }

  void end_record(int line, bool has_quotes = false) {
    if (!is_frame && bounds_[closed_] == text_.size()) return bounds_.resize(closed_ + 1);
    CellRow& record = records.emplace_back();
    record.line = line;
    record.has_quotes = has_quotes;
    record.size_ = int_size(bounds_) - 1 - closed_;
    closed_ += record.size_;
  }

  /// Call it after the last record, and before any is read.
  void finish() {
    const unsigned* bounds = bounds_.data();
    for (CellRow& record : records) {
      record.text_ = text_.data();
      record.bounds_ = bounds;
      bounds += record.size_;
    }
  }

 private:
  std::vector<char> text_;           // All cells, end to end.
  std::vector<unsigned> bounds_{0};  // Where each starts, and where the last ends.
  int closed_ = 0;                   // The cells of the records that have ended.
};

}  // namespace mallownet

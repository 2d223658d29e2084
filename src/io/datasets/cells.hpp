#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/problems/evidence.hpp"
#include "support/text.hpp"

namespace mallownet {

/// One row of Cells, which must outlive it.
class CellRow {
 public:
  int line = 0;
  bool has_quotes = false;

  int size() const { return size_; }
  /// Without the empty cells at its end.
  int used_size() const {
    int used = size_;
    while (bounds_[used - 1] == bounds_[used]) --used;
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

 private:
  friend class Cells;
  int size_ = 0;
  const char* text_ = nullptr;
  const unsigned* bounds_ = nullptr;
};

using Records = std::span<const CellRow>;

/// A table of text from any source, with its cells trimmed and without its blank rows. Nothing in it has a
/// meaning yet.
class Cells {
 public:
  explicit Cells(std::string source) : source_(std::move(source)) {}
  Cells(Cells&&) = default;  // A copy's records would point into the original.

  /// A line break inside the cell, as in a wrapped heading, becomes a space. Throws LimitError.
  void add(std::string_view cell) {
    cell = trimmed(cell);
    for (std::size_t i = 0; i < cell.size(); ++i)
      if (!is_control(cell[i]))
        text_.push_back(cell[i]);
      else if (i > 0 && !is_control(cell[i - 1]))
        text_.push_back(' ');
    require_mention_count(bounds_.size(), source_);
    bounds_.push_back(static_cast<unsigned>(text_.size()));
  }

  void end_record(int line, bool has_quotes = false) {
    if (bounds_[closed_] == text_.size()) return bounds_.resize(closed_ + 1);
    CellRow& record = records_.emplace_back();
    record.line = line;
    record.has_quotes = has_quotes;
    record.size_ = static_cast<int>(bounds_.size() - 1 - closed_);
    closed_ = bounds_.size() - 1;
  }

  /// Call it after the last record, and before records().
  void finish() {
    const unsigned* bounds = bounds_.data();
    for (CellRow& record : records_) {
      record.text_ = text_.data();
      record.bounds_ = bounds;
      bounds += record.size_;
    }
  }

  const std::string& source() const { return source_; }
  Records records() const { return records_; }

 private:
  std::string source_;
  std::vector<char> text_;           // All cells, end to end.
  std::vector<unsigned> bounds_{0};  // Where each starts, and where the last ends.
  std::size_t closed_ = 0;           // The cells of the records that have ended.
  std::vector<CellRow> records_;
};

}  // namespace mallownet

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mallownet {

/// One row of Cells, which must outlive it.
class Record {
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

using Records = std::span<const Record>;

/// A table of text from any source, with its cells trimmed and without its blank rows. Nothing in it has a
/// meaning yet.
class Cells {
 public:
  explicit Cells(std::string source) : source_(std::move(source)) {}
  Cells(Cells&&) = default;  // A copy's records would point into the original.

  /// A line break inside the cell, as in a wrapped heading, becomes a space. Throws LimitError.
  void add(std::string_view cell);
  void end_record(int line, bool has_quotes = false);
  /// Call it after the last record, and before records().
  void finish();

  const std::string& source() const { return source_; }
  Records records() const { return records_; }

 private:
  std::string source_;
  std::vector<char> text_;           // All cells, end to end.
  std::vector<unsigned> bounds_{0};  // Where each starts, and where the last ends.
  std::size_t closed_ = 0;           // The cells of the records that have ended.
  std::vector<Record> records_;
};

}  // namespace mallownet

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mallownet {

/// Text as one CSV cell: quoted where it must be, and with an apostrophe before what a spreadsheet would run
/// as a formula. CsvTable takes that apostrophe off again.
std::string csv_cell(std::string_view text);

/// The cells of a file with commas, semicolons or tabs, trimmed, and without its blank rows.
class CsvTable {
 public:
  class Record {
   public:
    int line = 0;
    bool has_quotes = false;

    int size() const { return static_cast<int>(bounds_.size()) - 1; }
    /// Without the empty cells at its end.
    int used_size() const {
      int used = size();
      while (bounds_[used - 1] == bounds_[used]) --used;
      return used;
    }
    /// Empty past the last cell.
    std::string_view operator[](int column) const {
      if (column < 0 || column >= size()) return {};
      return {text_ + bounds_[column], bounds_[column + 1] - bounds_[column]};
    }

   private:
    friend CsvTable;
    const char* text_ = nullptr;
    std::span<const unsigned> bounds_;
  };

  CsvTable(std::string_view text, std::string_view source);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  std::span<const Record> records() const { return records_; }

 private:
  void add_cell(std::string_view cell);
  void end_record();

  std::string text_;                 // All cells, end to end.
  std::vector<unsigned> bounds_{0};  // Where each starts, and where the last ends.
  std::vector<std::size_t> first_cells_{0};
  std::vector<Record> records_;
  Record open_;
};

}  // namespace mallownet

#pragma once

#include <tsl/robin_set.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/datasets/cells.hpp"
#include "io/datasets/words.hpp"
#include "mallownet/dataset_file.hpp"
#include "support/sequences.hpp"

namespace mallownet {

/// Cells as headed columns over rows of data: without a title, a repeated header or totals. Columns count
/// from 0. The cells and the options must outlive it.
class Sheet {
 public:
  Sheet(const Cells& cells, const DatasetOptions& options);

  const std::string& source() const { return source_; }
  const DatasetOptions& options() const { return options_; }
  int width() const { return int_size(headings_); }
  Records rows() const { return rows_; }
  /// A few hundred rows, evenly spread.
  Records sample() const { return sample_; }
  int header_rows() const { return int_size(header_); }
  std::int64_t rows_left_out() const { return rows_left_out_; }

  /// Returns the lowest heading of the column, without a question that its neighbours start with too.
  const std::string& heading(int column) const { return headings_[column]; }
  /// The place that a row of the header names, or 0.
  int place(int column) const;
  /// Headings that tell these columns apart, if the header has any.
  std::vector<std::string> names(std::span<const int> columns) const;
  /// For a message: its heading, or its number.
  std::string title(int column) const;
  /// The columns that a heading, a number from 1 or a range stands for.
  std::vector<int> find(std::string_view columns, Setting setting) const;

  bool is_marker(std::string_view cell) const { return markers_.has(cell); }
  bool is_filled(std::string_view cell) const { return !is_missing(cell) && !is_marker(cell); }
  /// The column's first filled cell, or nothing.
  std::string_view first_value(int column) const {
    const auto found =
        std::ranges::find_if(rows_, [&](const CellRow& row) { return is_filled(row[column]); });
    return found == rows_.end() ? "" : (*found)[column];
  }

  /// Returns the share of the column's filled cells in the sample that pass, or 0 if there are none.
  double share(int column, const std::function<bool(std::string_view)>& test) const;
  std::size_t distinct_values(int column) const {
    tsl::robin_set<std::string_view> values;
    for (const CellRow& row : rows_)
      if (is_filled(row[column])) values.insert(row[column]);
    return values.size();
  }

  bool is_distinct(int column) const { return distinct_values(column) == rows_.size(); }
  /// The columns in groups, the largest first, such that no two groups share a value.
  std::vector<std::vector<int>> sharing_groups(std::span<const int> columns) const;

  /// Throws ReadingError, which shows the columns.
  [[noreturn]] void fail(std::string_view cause, Setting remedy) const {
    ReadingError error(Place{source_, header_.empty() ? 0 : header_.front().line}.error(cause, remedy));
    for (int c = 0; c < width(); ++c) error.columns.push_back({heading(c), std::string(first_value(c))});
    throw error;
  }

 private:
  void keep_data(Records body);
  void name_columns();
  std::string_view header_cell(const CellRow& row, int column) const { return row[column - shift_]; }

  const std::string& source_;
  const DatasetOptions& options_;
  Markers markers_;
  Records header_;
  int shift_ = 0;  // R's write.table gives its row names no heading at all.
  std::vector<std::string> headings_;
  std::vector<CellRow> rows_, sample_;
  std::int64_t rows_left_out_ = 0;
};

}  // namespace mallownet

#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/datasets/cells.hpp"
#include "io/datasets/words.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// Columns count from 0.
using ColumnList = std::vector<int>;

/// Cells as headed columns over rows of data: without a title, a repeated header or totals. The cells and the
/// options must outlive it.
class Sheet {
 public:
  Sheet(const Cells& table, const DatasetOptions& given);

  const Cells& cells;
  const DatasetOptions& options;
  Records header;
  /// Each column's lowest heading, without a question that its neighbours start with too.
  std::vector<std::string> headings;
  std::vector<CellRow> rows;
  std::vector<CellRow> sample;  ///< A few hundred rows, evenly spread.
  int rows_left_out = 0;

  int width() const { return int_size(headings); }
  /// Headings that tell these columns apart, if the header has any.
  std::vector<std::string> names(const ColumnList& columns) const;
  /// How a message calls the column: by its heading, or its number.
  std::string title(int column) const;
  /// The columns that a heading, a number from 1 or a range stands for.
  ColumnList find(std::string_view columns, Setting setting) const;

  /// A data frame has gaps of its own, so "NA" is a name there.
  bool is_gap(std::string_view cell) const { return cells.is_frame ? cell.empty() : is_missing(cell); }
  bool is_filled(std::string_view cell) const { return !is_gap(cell) && !markers_.has(cell); }
  /// The column's first filled cell, or nothing.
  std::string_view first_value(int column) const;
  /// The share of the column's filled cells in the sample that pass, or 0 if there are none.
  double share(int column, const std::function<bool(std::string_view)>& test) const;
  std::size_t distinct_values(const ColumnList& columns) const;
  bool is_distinct(int column) const { return distinct_values({column}) == rows.size(); }

  /// Throws ReadingError, which shows the columns.
  [[noreturn]] void fail(std::string_view cause, Setting remedy) const;
  /// The same, for a cause that follows the column's title.
  [[noreturn]] void doubt(int column, const std::string& cause, Setting remedy = Setting::columns) const {
    fail(title(column) + ' ' + cause, remedy);
  }

 private:
  void name_columns();

  Markers markers_;
  int shift_ = 0;  // R's write.table gives its row names no heading at all.
};

}  // namespace mallownet

#pragma once

#include <tsl/robin_map.h>

#include "io/datasets/sheet.hpp"

namespace mallownet {

/// Finds which of a row's items an answer picks. "A" could be an item's name, the first column's letter or an
/// away win, so a table has one spelling: the one that explains the most of its answers.
class Picker {
 public:
  static constexpr int unknown = -1, draw = -2;

  /// Throws ReadingError if two spellings explain as much, and disagree.
  Picker(const Sheet& sheet, ColumnList shown, const ColumnList& answers);

  /// An index into the columns shown, `draw` or `unknown`.
  int operator()(const CellRow& row, int column) const { return pick(row, column, labels_); }

 private:
  using Labels = tsl::robin_map<std::string, int>;  // The keys are folded. Without any, answers are names.
  int pick(const CellRow& row, int column, const Labels& labels) const;

  ColumnList shown_;
  Labels labels_;
};

}  // namespace mallownet

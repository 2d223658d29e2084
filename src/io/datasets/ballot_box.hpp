#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <string_view>

#include "io/datasets/ballots.hpp"
#include "io/datasets/roles.hpp"

namespace mallownet {

/// Walks through a sheet's rows for a layout's function, and collects the ballots that it makes of them.
class BallotBox {
 public:
  explicit BallotBox(const Sheet& table) : sheet(table), roles(table), ballots{table.cells.source} {}

  const Sheet& sheet;
  Roles roles;
  Ballots ballots;

  /// Moves to the next row, and returns false after the last. The roles are final from the first call on.
  bool next_row();
  const CellRow& row() const { return *row_; }
  std::string_view operator[](int column) const { return row()[column]; }

  /// The row's ballot. That is the one of its voter's earlier rows if the layout joins them, or else a new
  /// one.
  Ballot& ballot() { return ballot_ ? *ballot_ : open_ballot(); }
  void add(Chain chain) {
    if (!ballot().chains.empty()) ballot_->later_lines.push_back(row_->line);
    ballot_->chains.push_back(std::move(chain));
  }
  void reject(std::string cause, Setting remedy = Setting::none) {
    ballot().reject({row_->line, std::move(cause), remedy});
  }
  /// The same, with a message that starts with the cell and its column's title.
  void reject_cell(int column, std::string_view cause, Setting remedy = Setting::none);
  /// Rejects a cell such as "1,200".
  void require_plain_number(int column);

  /// Whether the cell holds something. It counts a marker, so ask once for each cell.
  bool is_filled(std::string_view cell) {
    const bool filled = sheet.is_filled(cell);
    ballots.reading.markers += !filled && !sheet.is_gap(cell);
    return filled;
  }

  /// Numbers the items as they come up. The text must outlive the box.
  Item item_named(std::string_view cell) {
    require_mention_count(++mentions_, ballots.source);
    const auto [entry, is_new] = items_.try_emplace(cell, int_size(items_));
    if (is_new) require_item_count(items_.size(), ballots.source);
    return entry->second;
  }

  int item_count() const { return int_size(items_); }

  Ballots finish();

 private:
  void start();
  Ballot& open_ballot();
  void sort_items();

  const CellRow* row_ = nullptr;
  Ballot* ballot_ = nullptr;
  ColumnList voter_columns_;
  int count_column_ = -1;
  bool joins_rows_ = false;
  tsl::robin_map<std::string_view, Item> items_;
  tsl::robin_map<std::string, std::size_t> ballot_of_voter_;
  double mentions_ = 0;
};

}  // namespace mallownet

#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <string_view>

#include "io/datasets/ballots.hpp"
#include "io/datasets/roles.hpp"

namespace mallownet {

/// What every layout needs to fill Ballots from a sheet's rows.
class BallotBox {
 public:
  BallotBox(const Sheet& sheet, const Roles& roles);

  const Sheet& sheet() const { return sheet_; }
  const Roles& roles() const { return roles_; }
  Ballots& ballots() { return ballots_; }
  FileReading& reading() { return ballots_.reading; }

  /// The row's ballot: that of its voter's earlier rows if the layout joins them, and else a new one. It is
  /// valid until the next call.
  Ballot& ballot_for(const CellRow& row);
  /// Adds the row's statement to its ballot, and returns that.
  Ballot& add(const CellRow& row, Chain chain) {
    Ballot& ballot = ballot_for(row);
    if (!ballot.chains.empty()) ballot.later_lines.push_back(row.line);
    ballot.chains.push_back(std::move(chain));
    return ballot;
  }

  void reject(const CellRow& row, std::string cause, Setting remedy = Setting::none,
              std::string_view cell = {}) {
    ballot_for(row).reject({row.line, std::move(cause), remedy, std::string(cell)});
  }

  /// Whether the cell holds something. It counts a marker, so ask once for each cell.
  bool is_filled(std::string_view cell) {
    if (is_missing(cell)) return false;
    const bool is_marker = sheet_.is_marker(cell);
    reading().markers += is_marker;
    return !is_marker;
  }

  /// Numbers the items as they come up. The text must outlive the box.
  Item item_named(std::string_view cell) {
    require_mention_count(++mentions_, ballots_.source);
    const auto [entry, is_new] = items_.try_emplace(cell, int_size(items_));
    if (is_new) require_item_count(items_.size(), ballots_.source);
    return entry->second;
  }

  Ballots finish();

 private:
  void sort_items();

  const Sheet& sheet_;
  const Roles& roles_;
  int voter_, count_;
  Ballots ballots_;
  tsl::robin_map<std::string_view, Item> items_;
  tsl::robin_map<std::string_view, std::size_t> ballot_of_voter_;
  double mentions_ = 0;
};

}  // namespace mallownet

#include "io/datasets/ballot_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace mallownet {
namespace {

// Where names are typed in every row, "Ana" and "ana" are more likely a slip than two people.
void warn_of_near_twins(std::span<const std::string> names, std::string_view kind, const Sheet& sheet) {
  tsl::robin_map<std::string, std::string_view> seen;
  for (const std::string_view name : names) {
    // Full-width letters start with this byte, and stand for ASCII ones.
    const std::string key = folded(name.starts_with('\xEF') ? ascii_word(name) : name);
    if (const std::string_view twin = seen.emplace(key, name).first->second;
        twin != name && !key.empty() && !cell_number(name))
      return sheet.options.warn(Place{sheet.cells.source}.error(
          fmt::format("{} and {} are read as two {}", excerpt(twin), excerpt(name), kind)));
  }
}

}  // namespace

void BallotBox::start() {
  require_mention_count(1.0 * sheet.rows.size() * roles.items.size(), ballots.source);
  FileReading& reading = ballots.reading;
  reading = {.layout = std::string(roles.layout->name),
             .header_rows = int_size(sheet.header),
             .rows = sheet.rows_left_out};
  for (const std::string& heading : sheet.headings)
    reading.columns.push_back({std::string(unguarded(heading)), ""});
  for (const int column : roles.items) {
    if (column < sheet.cells.index_columns) sheet.doubt(column, "is the frame's index, which holds no items");
    reading.columns[column].use = roles.layout == &entry_of(Layout::orders) ? "places" : "items";
  }
  for (const auto& [role, column] : roles.played) {
    reading.columns[column].use = name_of(role);
    if (role == Role::voter) voter_columns_.push_back(column);
  }
  count_column_ = roles[Role::count];
  joins_rows_ = !voter_columns_.empty() && roles.layout->kind >= RowKind::one_score;
  ballots.comparisons = roles.layout->kind >= RowKind::comparison;
  if (!joins_rows_) ballots.rows.reserve(sheet.rows.size());
}

bool BallotBox::next_row() {
  if (!row_) start();
  row_ = row_ ? row_ + 1 : sheet.rows.data();
  ballot_ = nullptr;
  return row_ <= &sheet.rows.back();
}

Ballot& BallotBox::open_ballot() {
  std::string voter;  // Until the ballot is found, a mark that no cell holds ends each part of the name.
  bool is_named = true;
  for (const int column : voter_columns_) {
    is_named &= !sheet.is_gap(row()[column]);
    voter.append(unguarded(row()[column])) += '\n';
  }
  const double count = count_column_ < 0 ? 1 : cell_number(row()[count_column_]).value_or(-1);
  std::size_t index = ballots.rows.size();
  if (joins_rows_ && is_named) index = ballot_of_voter_.try_emplace(voter, index).first->second;
  if (index == ballots.rows.size()) {
    std::ranges::replace(voter, '\n', ' ');
    ballots.rows.push_back(
        {.count = count < 0 ? 1 : count, .voter = std::string(trimmed(voter)), .line = row_->line});
  }

  ballot_ = &ballots.rows[index];
  if (const int last = row_->used_size() - 1; last >= sheet.width())
    reject(excerpt(row()[last]) + " is to the right of the last column");
  if (joins_rows_ && !is_named) reject("the row names no voter");
  require_plain_number(count_column_);
  if (count != ballot_->count) {
    reject_cell(count_column_,
                count < 0 ? "is not a count of voters" : "differs from the count in this voter's first row",
                Setting::roles);
    ballot_->count = std::max(ballot_->count, count);  // A ballot with the count 0 is dropped, fault and all.
  }
  return *ballot_;
}

void BallotBox::reject_cell(int column, std::string_view cause, Setting remedy) {
  reject(fmt::format("{} under {} {}", excerpt(row()[column]), sheet.title(column), cause), remedy);
}

void BallotBox::require_plain_number(int column) {
  if (may_have_thousands(row()[column]))
    reject_cell(column,
                "may have a decimal comma or a thousands separator; write it with a point or with neither");
}

// The items are sorted so that no result depends on the order of the rows. Numerals sort by value, and 2.0 is
// 2 unless some item is a fraction.
void BallotBox::sort_items() {
  const bool are_whole = std::ranges::all_of(
      items_, [](const auto& entry) { return std::fmod(to_number(entry.first).value_or(0), 1) == 0; });
  std::vector<std::tuple<std::optional<std::int64_t>, std::string, Item>> sorted;
  for (const auto& [cell, item] : items_) {
    if (is_missing(cell))
      sheet.options.warn(Place{ballots.source}.error(
          excerpt(cell) + " is text and not a missing value, so it is read as an item", Setting::ignore));
    const std::string name(unguarded(are_whole ? plain_spelling(cell) : cell));
    sorted.emplace_back(to_integer(name), name, item);
  }
  std::ranges::sort(sorted);
  std::vector<Item> new_item(sorted.size());
  for (auto& [number, name, item] : sorted) {
    if (ballots.names.empty() || ballots.names.back() != name) ballots.names.push_back(std::move(name));
    new_item[item] = int_size(ballots.names) - 1;
  }
  for (Ballot& each : ballots.rows) each.relabel(new_item);
  warn_of_near_twins(ballots.names, "items", sheet);
}

Ballots BallotBox::finish() {
  if (!items_.empty()) sort_items();
  if (joins_rows_) warn_of_near_twins(transformed(ballots.rows, &Ballot::voter), "voters", sheet);
  return std::move(ballots);
}

Ballots read_cells(const Cells& cells, const DatasetOptions& options) {
  const Sheet sheet(cells, options);
  BallotBox box(sheet);
  box.roles.layout->read(box);
  return box.finish();
}

}  // namespace mallownet

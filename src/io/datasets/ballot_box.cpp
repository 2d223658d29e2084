#include "io/datasets/ballot_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "io/problems/evidence.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

std::vector<ColumnUse> uses_of_columns(const Sheet& sheet, const Roles& roles) {
  std::vector<ColumnUse> uses(sheet.width());
  for (int c = 0; c < sheet.width(); ++c) uses[c].heading = unguarded(sheet.heading(c));
  for (const int column : roles.items) uses[column].use = roles.layout == Layout::orders ? "places" : "items";
  for (const auto& [role, column] : roles.played) uses[column].use = name_of(role);
  return uses;
}

// Where names are typed in every row, "Ana" and "ana" are more likely a slip than two people.
void warn_of_near_twins(std::span<const std::string> names, std::string_view kind, const Sheet& sheet) {
  tsl::robin_map<std::string, std::string_view> seen;
  for (const std::string_view name : names)
    if (!cell_number(name))
      if (const std::string_view twin = seen.emplace(folded(name), name).first->second; twin != name)
        return sheet.options().warn(Place{sheet.source()}.error(
            fmt::format("{} and {} are read as two {}", excerpt(twin), excerpt(name), kind)));
}

}  // namespace

BallotBox::BallotBox(const Sheet& sheet, const Roles& roles)
    : sheet_(sheet),
      roles_(roles),
      voter_(roles[Role::voter]),
      count_(roles[Role::count]),
      ballots_{sheet.source()} {
  ballots_.comparisons = is_comparisons(roles.layout);
  ballots_.reading = {.layout = std::string(name_of(roles.layout)),
                      .header_rows = sheet.header_rows(),
                      .columns = uses_of_columns(sheet, roles),
                      .rows = sheet.rows_left_out()};
  if (voter_ < 0 || !joins_rows(roles.layout)) ballots_.rows.reserve(sheet.rows().size());
}

Ballot& BallotBox::ballot_for(const CellRow& row) {
  const std::string_view voter = row[voter_];
  const bool is_joined = voter_ >= 0 && joins_rows(roles_.layout);
  const double count = count_ < 0 ? 1 : cell_number(row[count_]).value_or(-1);
  std::size_t index = ballots_.rows.size();
  if (is_joined && !is_missing(voter)) index = ballot_of_voter_.try_emplace(voter, index).first->second;
  if (index == ballots_.rows.size())
    ballots_.rows.push_back(
        {.count = count < 0 ? 1 : count, .voter = std::string(unguarded(voter)), .line = row.line});

  Ballot& ballot = ballots_.rows[index];
  if (const int last = row.used_size() - 1; last >= sheet_.width())
    ballot.reject({row.line, excerpt(row[last]) + " is to the right of the last column"});
  if (is_joined && is_missing(voter)) ballot.reject({row.line, "the row names no voter"});
  if (count < 0)
    ballot.reject({row.line, "expected a count of voters, found " + excerpt(row[count_]), Setting::roles});
  if (count_ >= 0 && may_have_thousands(row[count_]))
    ballot.reject({row.line, fmt::format("the count {} {}", excerpt(row[count_]), thousands_in_doubt)});
  if (count >= 0 && count != ballot.count) {
    ballot.reject({row.line, "the count differs from that in this voter's first row", Setting::roles});
    ballot.count = std::max(ballot.count, count);  // With the count 0 its fault would go unseen.
  }
  return ballot;
}

// So that no result depends on the order of the rows. Numerals sort by value, and 2.0 is 2 unless some item
// is a fraction.
void BallotBox::sort_items() {
  const bool are_whole = std::ranges::all_of(items_, [](const auto& entry) {
    const double number = to_number(entry.first).value_or(0);
    return number == std::floor(number);
  });
  std::vector<std::tuple<std::optional<std::int64_t>, std::string, Item>> sorted;
  for (const auto& [cell, item] : items_) {
    std::string name =
        (are_whole ? plain_numeral(cell) : std::nullopt).value_or(std::string(unguarded(cell)));
    const auto number = to_integer(name);
    sorted.emplace_back(number, std::move(name), item);
  }
  std::ranges::sort(sorted);
  std::vector<Item> new_item(sorted.size());
  for (auto& [number, name, item] : sorted) {
    if (ballots_.names.empty() || ballots_.names.back() != name) ballots_.names.push_back(std::move(name));
    new_item[item] = int_size(ballots_.names) - 1;
  }
  for (Ballot& ballot : ballots_.rows) ballot.relabel(new_item);
}

Ballots BallotBox::finish() {
  if (!items_.empty()) {
    sort_items();
    warn_of_near_twins(ballots_.names, "items", sheet_);
  }
  if (!ballot_of_voter_.empty())
    warn_of_near_twins(transformed(ballots_.rows, &Ballot::voter), "voters", sheet_);
  return std::move(ballots_);
}

}  // namespace mallownet

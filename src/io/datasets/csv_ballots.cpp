#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "io/datasets/ballots.hpp"
#include "io/datasets/csv_sheet.hpp"
#include "io/datasets/csv_words.hpp"
#include "io/problems/evidence.hpp"
#include "mallownet/names.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Record = CsvTable::Record;

class SheetReader {
 public:
  SheetReader(const Sheet& sheet, const std::string& source) : sheet_(sheet), ballots_{source} {}

  Ballots read() {
    for (const Record& row : sheet_.rows)
      for (int c = sheet_.width; c < row.size(); ++c)
        if (!row[c].empty()) fail(row, fmt::format("{} is to the right of the last column", excerpt(row[c])));
    if (sheet_.layout == Layout::pairs)
      read_pairs();
    else if (sheet_.layout == Layout::orders)
      read_orders();
    else
      read_matrix();
    return std::move(ballots_);
  }

 private:
  [[noreturn]] void fail(const Record& row, std::string_view cause) const {
    Place{ballots_.source, row.line}.fail(cause);
  }

  Ballot start_ballot(const Record& row) const {
    Ballot ballot{.chains = {}, .voter = std::string(row[sheet_.voter]), .line = row.line};
    if (sheet_.count < 0) return ballot;
    ballot.count = to_integer(row[sheet_.count]).value_or(-1);
    if (ballot.count < 0) fail(row, "expected a count of voters, found " + excerpt(row[sheet_.count]));
    return ballot;
  }

  // Numbers items as they come up.
  Item item_named(std::string_view name) {
    const auto [entry, is_new] = items_.emplace(name, static_cast<Item>(items_.size()));
    if (is_new)
      require_item_count(static_cast<double>(items_.size()), ballots_.source),
          ballots_.names.emplace_back(name);
    return entry->second;
  }

  // So that no result depends on the order of the rows. Numerals sort by value.
  void sort_items() {
    const auto key = [](const std::string& name) {
      return std::pair(to_integer(name), std::string_view(name));
    };
    std::ranges::sort(ballots_.names, {}, key);
    std::vector<Item> sorted(items_.size());
    for (Item item = 0; item < std::ssize(sorted); ++item) sorted[items_.at(ballots_.names[item])] = item;
    for (Ballot& ballot : ballots_.rows) ballot.relabel(sorted);
  }

  // A voter's rows need not be together. Without a column of voters, each row is one.
  void read_pairs() {
    std::vector<Ballot> voters;
    tsl::robin_map<std::string_view, std::size_t> places;
    for (const Record& row : sheet_.rows) {
      const std::string_view winner = row[sheet_.columns[0]];
      const std::string_view loser = row[sheet_.columns[1]];
      if (is_missing(winner) || is_missing(loser))
        fail(row, "a comparison needs a winner and a loser; fill in or remove the row");
      if (winner == loser)
        fail(row, fmt::format("{} is compared with itself, which is a cycle", excerpt(winner)));
      if (sheet_.voter >= 0 && is_missing(row[sheet_.voter])) fail(row, "the row names no voter");
      const std::size_t place =
          sheet_.voter < 0 ? voters.size() : places.emplace(row[sheet_.voter], voters.size()).first->second;
      Ballot ballot = start_ballot(row);
      if (place == voters.size())
        voters.push_back(std::move(ballot));
      else if (ballot.count != voters[place].count)
        fail(row, "the count differs from that in this voter's first row");
      voters[place].chains.push_back({{item_named(winner)}, {item_named(loser)}});
    }
    for (Ballot& voter : voters) ballots_.add(std::move(voter));
    ballots_.comparisons = true;
    sort_items();
  }

  void read_orders() {
    require_mention_count(1.0 * sheet_.rows.size() * sheet_.columns.size(), ballots_.source);
    for (const Record& row : sheet_.rows) {
      Ballot ballot = start_ballot(row);
      Chain& chain = ballot.chains.emplace_back();
      for (const int column : sheet_.columns)
        if (!is_missing(row[column])) chain.push_back({item_named(row[column])});
      ballots_.add(std::move(ballot));
    }
    sort_items();
  }

  // Lower is better.
  double score(const Record& row, Item item) const {
    const std::string_view cell = row[sheet_.columns[item]];
    const auto complain = [&](std::string_view cause) {
      fail(row, fmt::format("{} under {} {}", excerpt(cell), excerpt(ballots_.names[item]), cause));
    };
    const double value = cell_number(cell).value_or(HUGE_VAL);
    if (value == HUGE_VAL) complain("is not a number; leave the cell empty or write NA for an unlisted item");
    if (sheet_.layout == Layout::ratings) {
      if (const std::size_t comma = cell.find(',');
          comma != cell.npos && comma + 4 == cell.size() && std::abs(value) >= 1)
        complain("may have a decimal comma or a thousands separator; write it with a point or with neither");
      return -value;
    }
    if (value < 1 || value > static_cast<double>(sheet_.columns.size()))
      complain(
          fmt::format("is not a rank from 1 to {}; an unlisted item's cell is empty or NA, and a column of "
                      "voters is named voter",
                      sheet_.columns.size()));
    return value;
  }

  void read_matrix() {
    const int items = static_cast<int>(sheet_.columns.size());
    if (items == 0) Place{ballots_.source}.fail("no column is an item");
    ballots_.names = sheet_.headings.empty() ? ItemNames(items).all() : sheet_.headings;
    // Headings that are the numbers 1..m in another order are a numbering themselves.
    ballots_.numbered = ballots_.names == ItemNames(items).all() || !are_numerals(ballots_.names);
    std::vector<std::pair<double, Item>> scores;
    for (const Record& row : sheet_.rows) {
      if (row.size() <= sheet_.columns.back())
        fail(row,
             fmt::format("the row has {} cells, but the table has {} columns", row.size(), sheet_.width));
      scores.clear();
      for (Item item = 0; item < items; ++item)
        if (!is_missing(row[sheet_.columns[item]])) scores.emplace_back(score(row, item), item);
      std::ranges::sort(scores);
      Ballot ballot = start_ballot(row);
      Chain& chain = ballot.chains.emplace_back();
      for (std::size_t i = 0; i < scores.size(); ++i) {
        if (i == 0 || scores[i].first != scores[i - 1].first) chain.emplace_back();
        chain.back().push_back(scores[i].second);
      }
      ballots_.add(std::move(ballot));
    }
  }

  const Sheet& sheet_;
  Ballots ballots_;
  tsl::robin_map<std::string_view, Item> items_;
};

// Where names are typed in every row, "Ana" and "ana" are more likely a slip than two people.
void warn_of_near_twins(const std::vector<std::string>& names, std::string_view kind,
                        const std::string& source, const DatasetOptions& options) {
  tsl::robin_map<std::string, std::string_view> seen;
  for (const std::string& name : names)
    if (const std::string_view twin = seen.emplace(is_text(name) ? folded(name) : name, name).first->second;
        twin != name)
      return options.warn(InputError(
          fmt::format("{}: {} and {} are read as two {}", source, excerpt(twin), excerpt(name), kind)));
}

}  // namespace

Ballots parse_csv_ballots(std::string_view text, std::string_view source, const DatasetOptions& options) {
  const CsvTable table(as_text(text, source), source);
  const std::string file(source);
  Ballots ballots = SheetReader(find_sheet(table, file, options), file).read();
  if (!ballots.numbered) warn_of_near_twins(ballots.names, "items", file, options);
  if (ballots.comparisons) {
    std::vector<std::string> voters;
    for (const Ballot& row : ballots.rows) voters.push_back(row.voter);
    warn_of_near_twins(voters, "voters", file, options);
  }
  return ballots;
}

}  // namespace mallownet

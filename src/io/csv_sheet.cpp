#include "io/csv_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "io/place.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Record = CsvTable::Record;
using Records = std::span<const Record>;
using Words = std::initializer_list<std::string_view>;

constexpr std::size_t max_title_rows = 20;

// Headings are compared without case, spaces and punctuation.
bool is_one_of(std::string_view heading, Words words) {
  std::string letters = lower_case(heading);
  std::erase_if(letters,
                [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == ':' || c == '#'; });
  return std::ranges::count(words, letters) > 0;
}

bool names_winner(std::string_view h) {
  return is_one_of(h, {"winner", "topitem", "top", "better", "preferred", "chosen"});
}
bool names_loser(std::string_view h) {
  return is_one_of(h, {"loser", "bottomitem", "bottom", "worse", "notpreferred", "rejected"});
}
bool names_count(std::string_view h) { return is_one_of(h, {"count"}); }
bool names_row(std::string_view h) { return is_one_of(h, {"", "unnamed0", "rownames"}); }

bool names_voter(std::string_view h) {
  return is_one_of(h, {"voter", "assessor", "respondent", "id", "voterid", "assessorid", "respondentid",
                       "userid", "judgeid", "raterid", "subjectid", "participantid"});
}

// These could be items too, so they count only where an item cannot be meant.
bool may_name_voter(std::string_view h) {
  return is_one_of(h, {"user", "judge", "rater", "subject", "participant", "name"});
}

// Such as "rank 3", "V3", "3rd" or "third choice".
bool names_place(std::string_view heading, int place) {
  constexpr std::string_view ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
  if (place <= std::ssize(ordinals) && lower_case(heading).starts_with(ordinals[place - 1])) return true;
  constexpr std::string_view digits = "0123456789";
  const std::string_view from_digits =
      heading.substr(std::min(heading.find_first_of(digits), heading.size()));
  return to_integer(from_digits.substr(0, from_digits.find_first_not_of(digits))) == place;
}

template <class Test>
int find_column(const Record& record, Test test) {
  for (int c = 0; c < record.size(); ++c)
    if (test(record[c])) return c;
  return -1;
}

bool is_text(std::string_view cell) { return !is_missing(cell) && !cell_number(cell); }

int used_width(const Record& record) {
  int width = record.size();
  while (record[width - 1].empty()) --width;
  return width;
}

bool is_pairs_header(const Record& record) {
  return find_column(record, names_winner) >= 0 && find_column(record, names_loser) >= 0;
}

// Numbers and gaps, after a voter's label at most.
bool is_matrix_row(const Record& record) {
  for (int c = 1; c < record.size(); ++c)
    if (is_text(record[c])) return false;
  return !is_text(record[0]) || used_width(record) > 1;
}

bool recurs_below(const Record& record, Records below) {
  std::vector<std::string_view> cells;
  for (int c = 0; c < record.size(); ++c)
    if (!is_missing(record[c])) cells.push_back(record[c]);
  std::ranges::sort(cells);
  return std::ranges::any_of(below, [&](const Record& row) {
    return find_column(row, [&](std::string_view cell) { return std::ranges::binary_search(cells, cell); }) >=
           0;
  });
}

bool is_orders_header(const Record& record, Records below) {
  if (find_column(record, names_voter) >= 0) return !recurs_below(record, below) || names_voter(record[0]);
  int places = 0;
  for (int c = 0; c < used_width(record); ++c)
    if (names_place(record[c], places + 1))
      ++places;
    else if (c > 0 && !names_count(record[c]))
      return false;
  const bool is_marked = names_row(record[0]) || may_name_voter(record[0]);
  return places > 1 && !below.empty() && (is_marked || !recurs_below(record, below));
}

class SheetFinder {
 public:
  SheetFinder(Records records, const std::string& source, const DatasetOptions& options)
      : records_(records), source_(source), options_(options) {}

  Sheet find() {
    if (records_.empty()) Place{source_}.fail("the file is empty");
    const Layout layout = options_.layout ? *options_.layout : evident_layout();
    const Record* header = find_header(layout);
    Sheet sheet{layout, header ? below(*header) : records_};
    if (sheet.rows.empty()) Place{source_}.fail("the file has a header but no rows");
    header ? name_columns(sheet, *header) : count_columns(sheet);
    return sheet;
  }

 private:
  Records below(const Record& record) const { return records_.subspan(&record - records_.data() + 1); }

  template <class Test>
  const Record* first_near_top(Test test) const {
    const Records top = records_.first(std::min(records_.size(), max_title_rows));
    const auto found = std::ranges::find_if(top, test);
    return found == top.end() ? nullptr : &*found;
  }

  const Record* orders_header() const {
    return first_near_top([&](const Record& record) { return is_orders_header(record, below(record)); });
  }

  Layout evident_layout() const {
    if (first_near_top(is_pairs_header)) return Layout::pairs;
    const Record* header = orders_header();
    if (header && names_place((*header)[used_width(*header) - 1], used_width(*header)) &&
        std::ranges::none_of(below(*header), is_matrix_row))
      return Layout::orders;
    Place{source_}.fail(
        "the file does not say what its cells hold. Give one of:\n"
        "  --layout ranks    a column is an item, and a cell its rank (1 is best)\n"
        "  --layout orders   a row lists items, best first\n"
        "  --layout ratings  a column is an item, and a cell its rating (higher is better)\n"
        "  --layout pairs    a row is a voter, a winner and a loser");
  }

  const Record* find_header(Layout layout) const {
    if (options_.header == false) return nullptr;
    const bool is_matrix = layout == Layout::ranks || layout == Layout::ratings;
    const Record* header = is_matrix                 ? matrix_header()
                           : layout == Layout::pairs ? first_near_top(is_pairs_header)
                                                     : orders_header();
    if (header) return header;
    if (options_.header == true)
      return first_near_top([](const Record& record) { return used_width(record) > 1; });
    is_matrix ? warn_of_numeric_header() : refuse_lone_first_row();
    return nullptr;
  }

  // The row above the first row of numbers, or a row of numbers that is marked as a header.
  const Record* matrix_header() const {
    const Record* first = first_near_top(is_matrix_row);
    if (!first) return first_near_top([](const Record& record) { return used_width(record) > 1; });
    const Record* above = first == records_.data() ? nullptr : first - 1;
    if (above && used_width(*above) + 1 >= used_width(*first) &&
        (used_width(*above) > 1 || used_width(*first) == 1))
      return above;
    const Records rest = below(*first);
    if (rest.empty()) return nullptr;
    const bool is_labelled =
        (*first)[0].empty() ? std::ranges::none_of(rest, [](const Record& row) { return row[0].empty(); }) &&
                                  first->size() > 1 && counts_up(*first, 1)
                            : names_voter((*first)[0]) || may_name_voter((*first)[0]);
    if (is_labelled || (first->has_quotes && !rest.front().has_quotes && !is_text((*first)[0]))) return first;
    if (above) title_rows_ = first - records_.data();
    return nullptr;
  }

  // Whether the cells from `start` on are 0, 1, 2, ... or 1, 2, 3, ...
  static bool counts_up(const Record& record, int start) {
    const auto first = to_integer(record[start]);
    if (first != 0 && first != 1) return false;
    for (int c = start; c < used_width(record); ++c)
      if (to_integer(record[c]) != first.value_or(0) + c - start) return false;
    return true;
  }

  void warn_of_numeric_header() const {
    const Record& first = records_[title_rows_];
    if (options_.warn && used_width(first) > 2 && counts_up(first, 0))
      options_.warn(fmt::format("{}:{}: this row is read as a voter; if it is a header, give --header yes",
                                source_, first.line));
  }

  // A row that shares no name with rows that all share some is more likely a title or a header than a voter.
  void refuse_lone_first_row() const {
    const Records rest = records_.subspan(1);
    if (rest.size() < 2 || find_column(records_[0], is_text) < 0 || recurs_below(records_[0], rest)) return;
    if (recurs_below(rest.front(), rest.subspan(1)))
      Place{source_, records_[0].line}.fail(
          "nothing in this row comes up again, so it may be a title or a header; give --header yes or "
          "--header no");
  }

  void count_columns(Sheet& sheet) const {
    sheet.rows = sheet.rows.subspan(title_rows_);
    for (const Record& row : sheet.rows) sheet.width = std::max(sheet.width, used_width(row));
    if (sheet.layout == Layout::pairs && sheet.width != 2 && sheet.width != 3)
      Place{source_, sheet.rows[0].line}.fail("pairs need a header with the columns voter, winner and loser");
    const bool has_labels = sheet.layout == Layout::pairs ? sheet.width == 3 : holds_labels(sheet, 0);
    if (has_labels) sheet.voter = 0;
    for (int c = has_labels; c < sheet.width; ++c) sheet.columns.push_back(c);
  }

  static bool holds_labels(const Sheet& sheet, int column) {
    return sheet.layout != Layout::orders &&
           std::ranges::all_of(sheet.rows, [&](const Record& row) { return is_text(row[column]); });
  }

  static bool holds_distinct(const Sheet& sheet, int column) {
    std::vector<std::string_view> cells;
    for (const Record& row : sheet.rows) cells.push_back(row[column]);
    std::ranges::sort(cells);
    return !cells.front().empty() && std::ranges::adjacent_find(cells) == cells.end();
  }

  void name_columns(Sheet& sheet, const Record& header) const {
    // R's write.table gives the column of row names no heading at all.
    const int shift =
        std::ranges::all_of(sheet.rows,
                            [&](const Record& row) {
                              return used_width(row) <= header.size() + 1 && row.size() == header.size() + 1;
                            }) &&
        std::ranges::any_of(sheet.rows, [&](const Record& row) { return !row[header.size()].empty(); }) &&
        holds_distinct(sheet, 0);
    sheet.width = used_width(header) + shift;
    int row_names = -1;
    for (int c = 0; c < sheet.width; ++c) {
      const std::string_view heading = header[c - shift];
      const bool is_first = sheet.columns.empty() && sheet.voter < 0;
      const bool is_pairs = sheet.layout == Layout::pairs;
      if (heading.empty() &&
          std::ranges::all_of(sheet.rows, [&](const Record& row) { return row[c].empty(); }))
        continue;
      if (is_first && row_names < 0 && names_row(heading))
        row_names = c;
      else if (sheet.count < 0 && names_count(heading))
        sheet.count = c;
      else if (sheet.voter < 0 &&
               (names_voter(heading) ||
                (may_name_voter(heading) && (is_pairs || (is_first && holds_distinct(sheet, c)))) ||
                (is_first && !is_pairs && holds_labels(sheet, c))))
        sheet.voter = c;
      else
        sheet.columns.push_back(c), sheet.headings.emplace_back(heading);
    }
    if (sheet.layout == Layout::pairs) pick_pair_columns(sheet, header);
    if (sheet.voter < 0) sheet.voter = row_names;
  }

  void pick_pair_columns(Sheet& sheet, const Record& header) const {
    const Place place{source_, header.line};
    const auto winner = std::ranges::find_if(sheet.headings, names_winner);
    const auto loser = std::ranges::find_if(sheet.headings, names_loser);
    if (winner == sheet.headings.end() || loser == sheet.headings.end())
      place.fail("the header does not say which item wins; name the columns winner and loser");
    for (const std::string& heading : sheet.headings)
      if (sheet.voter < 0 && &heading != &*winner && &heading != &*loser)
        place.fail(fmt::format(
            "no column is named voter; rename {} if it is the voter, or remove it if each row is a voter",
            excerpt(heading)));
    sheet.columns = {sheet.columns[winner - sheet.headings.begin()],
                     sheet.columns[loser - sheet.headings.begin()]};
  }

  Records records_;
  const std::string& source_;
  const DatasetOptions& options_;
  mutable std::size_t title_rows_ = 0;
};

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "N/A" || cell == "n/a" || cell == "#N/A" || cell == "<NA>" ||
         cell == "NaN" || cell == "nan" || cell == "NULL";
}

std::optional<double> cell_number(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == cell.npos) return to_number(cell);
  std::string pointed(cell);
  pointed[comma] = '.';
  return to_number(pointed);
}

Sheet find_sheet(const CsvTable& table, const std::string& source, const DatasetOptions& options) {
  return SheetFinder(table.records(), source, options).find();
}

}  // namespace mallownet

#include "io/datasets/csv_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/datasets/csv_words.hpp"
#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

using Record = CsvTable::Record;

template <class Test>
bool all_cells(const Sheet& sheet, int column, Test test) {
  return std::ranges::all_of(sheet.rows, [&](const Record& row) { return test(row[column]); });
}

bool is_empty(const Sheet& sheet, int column) {
  return all_cells(sheet, column, [](std::string_view cell) { return cell.empty(); });
}

bool is_matrix(const Sheet& sheet) {
  return sheet.layout == Layout::ranks || sheet.layout == Layout::ratings;
}

bool holds_labels(const Sheet& sheet, int column) {
  return is_matrix(sheet) && all_cells(sheet, column, is_text);
}

bool holds_distinct(const Sheet& sheet, int column) {
  std::vector<std::string_view> cells;
  for (const Record& row : sheet.rows) cells.push_back(row[column]);
  std::ranges::sort(cells);
  return !cells.front().empty() && std::ranges::adjacent_find(cells) == cells.end();
}

void count_columns(Sheet& sheet, const std::string& source) {
  for (const Record& row : sheet.rows) sheet.width = std::max(sheet.width, row.used_size());
  if (sheet.layout == Layout::pairs && sheet.width != 2 && sheet.width != 3)
    Place{source, sheet.rows[0].line}.fail("pairs need a header with the columns voter, winner and loser");
  if (sheet.layout == Layout::pairs ? sheet.width == 3 : holds_labels(sheet, 0)) sheet.voter = 0;
  for (int c = sheet.voter + 1; c < sheet.width; ++c) sheet.columns.push_back(c);
}

class ColumnNamer {
 public:
  // R's write.table gives the column of row names no heading at all, which shifts the others.
  ColumnNamer(Sheet& sheet, const Record& header, const std::string& source, const DatasetOptions& options)
      : sheet_(sheet), header_(header), place_{source, header.line}, options_(options) {
    const bool one_longer =
        std::ranges::all_of(sheet.rows, [&](const Record& row) { return row.size() == header.size() + 1; });
    if (one_longer && !is_empty(sheet, header.size()) && holds_distinct(sheet, 0)) shift_ = 1;
    sheet_.width = header.used_size() + shift_;
  }

  void assign() {
    int row_names = -1;
    for (int c = 0; c < sheet_.width; ++c) {
      if (heading(c).empty() && is_empty(sheet_, c)) continue;
      if (sheet_.columns.empty() && row_names < 0 && names_row(heading(c)))
        row_names = c;
      else if (sheet_.count < 0 && names_count(heading(c)))
        sheet_.count = c;
      else if (sheet_.voter < 0 && holds_voters(c))
        sheet_.voter = c;
      else
        sheet_.columns.push_back(c);
    }
    if (sheet_.layout == Layout::pairs)
      keep_winner_and_loser();
    else if (sheet_.layout == Layout::orders)
      keep_places();
    else
      keep_items();
    if (sheet_.voter < 0) sheet_.voter = row_names;
  }

 private:
  std::string_view heading(int column) const { return header_[column - shift_]; }

  bool holds_voters(int column) const {
    if (names_voter(heading(column))) return true;
    if (sheet_.layout == Layout::pairs) return may_name_voter(heading(column));
    return sheet_.columns.empty() && (holds_labels(sheet_, column) ||
                                      (may_name_voter(heading(column)) && holds_distinct(sheet_, column)));
  }

  template <class Test>
  void pass_over(Test test, std::string_view reason) {
    std::erase_if(sheet_.columns, [&](int column) {
      if (!test(column)) return false;
      options_.warn(InputError(fmt::format("{}: the column {} {}, and is not read", place_.text(),
                                           excerpt(heading(column)), reason)));
      return true;
    });
  }

  void keep_winner_and_loser() {
    const auto heading_of = [&](int column) { return heading(column); };
    const auto winner = std::ranges::find_if(sheet_.columns, names_winner, heading_of);
    const auto loser = std::ranges::find_if(sheet_.columns, names_loser, heading_of);
    if (winner == sheet_.columns.end() || loser == sheet_.columns.end())
      place_.fail("the header does not say which item wins; name the columns winner and loser");
    for (const int column : sheet_.columns)
      if (sheet_.voter < 0 && column != *winner && column != *loser)
        place_.fail(fmt::format(
            "no column is named voter; rename {} if it is the voter, or remove it if each row is a voter",
            excerpt(heading(column))));
    sheet_.columns = {*winner, *loser};
  }

  // Headings that name places give the order. Otherwise it is left to right.
  void keep_places() {
    const auto place_of = [&](int column) { return named_place(heading(column)); };
    if (std::ranges::count_if(sheet_.columns, std::identity(), place_of) < 2 ||
        std::ranges::count(sheet_.columns, 1, place_of) != 1)
      return;
    pass_over([&](int column) { return place_of(column) == 0; }, "names no place");
    std::ranges::stable_sort(sheet_.columns, {}, place_of);
  }

  void keep_items() {
    const auto holds_remarks = [&](int column) {
      return std::ranges::none_of(sheet_.rows,
                                  [&](const Record& row) { return cell_number(row[column]).has_value(); }) &&
             std::ranges::count_if(sheet_.rows, [&](const Record& row) { return is_text(row[column]); }) > 1;
    };
    pass_over(holds_remarks, "holds no numbers");
    for (const int column : sheet_.columns) sheet_.headings.emplace_back(heading(column));
  }

  Sheet& sheet_;
  const Record& header_;
  Place place_;
  const DatasetOptions& options_;
  int shift_ = 0;
};

}  // namespace

Sheet find_sheet(const CsvTable& table, const std::string& source, const DatasetOptions& options) {
  const Outline outline = find_outline(table, source, options);
  Sheet sheet{outline.layout, outline.rows};
  if (outline.header)
    ColumnNamer(sheet, *outline.header, source, options).assign();
  else
    count_columns(sheet, source);
  return sheet;
}

}  // namespace mallownet

#include "io/datasets/sheet.hpp"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <set>

#include "io/datasets/layouts.hpp"
#include "io/datasets/outline.hpp"
#include "io/datasets/summaries.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

// The length of "Question - " in "Question - eel" and "Question - roe".
std::size_t shared_question(std::string_view a, std::string_view b) {
  constexpr std::string_view dash = " - ";
  const std::size_t end = a.substr(0, std::ranges::mismatch(a, b).in1 - a.begin()).rfind(dash);
  return end == a.npos ? 0 : end + dash.size();
}

}  // namespace

Sheet::Sheet(const Cells& table, const DatasetOptions& given)
    : cells(table), options(given), markers_(given.ignore) {
  constexpr std::size_t sampled = 500, max_footer_rows = 8;
  const Outline outline = find_outline(cells, options);
  header = outline.header;
  rows.reserve(outline.body.size());
  for (std::size_t left = outline.body.size(); const CellRow& row : outline.body) {
    const bool is_footer =
        left <= max_footer_rows &&
        is_summary(outline.body.last(left), rows, has_rows_of(RowKind::scores, options), cells.source);
    --left;
    // A header comes again in files that were joined end to end, and a table copied from Markdown ends in a
    // fence.
    if (is_footer || row[0] == "```" || (contains(header, row) && row.count(cell_number) < row.used_size()))
      ++rows_left_out;
    else
      rows.push_back(row);
  }
  if (rows.empty()) Place{cells.source}.fail("the table has a header but no rows");
  const std::size_t count = std::min(rows.size(), sampled);
  for (std::size_t i = 0; i < count; ++i) sample.push_back(rows[i * rows.size() / count]);
  name_columns();
}

void Sheet::name_columns() {
  int width = cells.is_frame ? rows[0].size() : 0;
  for (const CellRow& row : header) width = std::max(width, row.used_size());
  if (width > 1 && !cells.is_frame &&
      std::ranges::all_of(rows, [&](const CellRow& row) { return row.size() == header[0].size() + 1; }) &&
      !first_value(header[0].size()).empty() && is_distinct(0))
    shift_ = 1, ++width;
  if (width <= 1)
    for (const CellRow& row : rows) width = std::max(width, row.used_size());

  // SurveyMonkey writes "Response" under a question that has one answer.
  std::vector<std::string_view> lowest(width + 2);  // It has a blank at each end.
  for (const CellRow& row : header)
    for (int c = 1; c <= width; ++c)
      if (const std::string_view cell = row[c - 1 - shift_];
          lowest[c].empty() || !(cell.empty() || is_import_id(cell) || cell == "Response"))
        lowest[c] = cell;
  for (int c = 1; c <= width; ++c) {
    const std::size_t question =
        std::max(shared_question(lowest[c], lowest[c - 1]), shared_question(lowest[c], lowest[c + 1]));
    headings.emplace_back(lowest[c].substr(header.size() > 1 ? question : 0));
  }
}

std::vector<std::string> Sheet::names(const ColumnList& columns) const {
  std::vector<std::string> lowest, highest;
  for (const int column : columns) {
    lowest.emplace_back(unguarded(headings[column]));
    highest.emplace_back(unguarded(header[0][column - shift_]));
  }
  const auto differ = [](const auto& names) {
    return std::set(names.begin(), names.end()).size() == names.size();
  };
  return !differ(lowest) && differ(highest) ? highest : lowest;
}

std::string Sheet::title(int column) const {
  return headings[column].empty() ? fmt::format("column {}", column + 1)
                                  : excerpt(unguarded(headings[column]));
}

// A number in a file's header may be an item, so numbers count the columns first. A frame's labels come
// first.
ColumnList Sheet::find(std::string_view columns, Setting setting) const {
  std::string_view rest = columns;
  const std::int64_t first = to_integer(trimmed(take_until(rest, '-'))).value_or(0),
                     last = contains(columns, '-') ? to_integer(trimmed(rest)).value_or(0) : first;
  if (first >= 1 && first <= last && last <= width() && !(cells.is_frame && contains(headings, columns)))
    return items_between(static_cast<int>(first) - 1, static_cast<int>(last) - 1);

  const std::string wanted = composed(trimmed(columns)).value_or("");
  for (const bool is_exact : {true, false}) {
    const auto matches = [&](std::string_view cell) {
      return !cell.empty() && (is_exact ? unguarded(cell) == wanted : folded(cell) == folded(wanted));
    };
    ColumnList found;
    for (int c = 0; c < width(); ++c)
      if (matches(headings[c]) ||
          std::ranges::any_of(header, [&](const CellRow& row) { return matches(row[c - shift_]); }))
        found.push_back(c);
    if (found.size() == 1) return found;
    if (found.size() > 1)
      fail(fmt::format("columns {} and {} are both headed {}; give a number", found[0] + 1, found[1] + 1,
                       excerpt(columns)),
           setting);
  }
  fail(fmt::format("{} is neither a heading nor among the columns 1 to {}{}", excerpt(columns), width(),
                   first > 0 ? "" : suggestion(columns, headings)),
       setting);
}

std::string_view Sheet::first_value(int column) const {
  for (const CellRow& row : rows)
    if (is_filled(row[column])) return row[column];
  return {};
}

double Sheet::share(int column, const std::function<bool(std::string_view)>& test) const {
  double filled = 0, passed = 0;
  for (const CellRow& row : sample)
    if (is_filled(row[column])) ++filled, passed += test(row[column]);
  if (filled > 0) return passed / filled;
  const std::string_view rare = first_value(column);
  return !rare.empty() && test(rare);
}

std::size_t Sheet::distinct_values(const ColumnList& columns) const {
  tsl::robin_set<std::string_view> values;
  for (const CellRow& row : rows)
    for (const int column : columns)
      if (is_filled(row[column])) values.insert(row[column]);
  return values.size();
}

void Sheet::fail(std::string_view cause, Setting remedy) const {
  ReadingError error(Place{cells.source, header.empty() ? 0 : header[0].line}.error(cause, remedy));
  for (int c = 0; c < width(); ++c) error.columns.push_back({headings[c], std::string(first_value(c))});
  throw error;
}

}  // namespace mallownet

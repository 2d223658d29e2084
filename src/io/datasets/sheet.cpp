#include "io/datasets/sheet.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>
#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "io/datasets/outline.hpp"
#include "ranking/groups.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// Its only text is a word such as "Total", which is nowhere above it.
bool is_labelled_as_totals(const CellRow& last, Records above) {
  if (last.count(is_text) != 1) return false;
  int c = 0;
  while (!is_text(last[c])) ++c;
  const auto has_label = [&](const CellRow& row) {
    return row.count([&](std::string_view cell) { return cell == last[c]; }) > 0;
  };
  return means_total(last[c]) && std::ranges::none_of(above, has_label);
}

// Each number is its column's sum, or each its mean, and no voter is likely to have given them.
bool sums_up(const CellRow& last, Records above) {
  if (above.size() < 3 || last.count(is_text) > 0 || last.count(cell_number) < 2) return false;
  bool are_sums = true, are_means = true, is_beyond = true, is_odd = false;
  for (int c = 0; c < last.size() && (are_sums || are_means); ++c) {
    const auto value = cell_number(last[c]);
    if (!value) continue;
    double sum = 0, count = 0, largest = 0;
    for (const CellRow& row : above)
      if (const auto number = cell_number(row[c]))
        sum += *number, ++count, largest = std::max(largest, *number);
    are_sums &= std::abs(*value - sum) <= 1e-9 * std::abs(sum);
    are_means &= std::abs(*value * count - sum) <= 0.005001 * count;
    is_beyond &= *value > largest;
    is_odd |= std::fmod(*value, 0.5) != 0 && std::fmod(sum, 0.5) == 0;
  }
  return (are_sums && is_beyond) || (are_means && is_odd);
}

bool are_equal(const CellRow& a, const CellRow& b) {
  for (int c = 0; c < std::max(a.size(), b.size()); ++c)
    if (a[c] != b[c]) return false;
  return true;
}

// The length of "Question - " in "Question - eel" and "Question - roe".
std::size_t shared_question(std::string_view a, std::string_view b) {
  constexpr std::string_view dash = " - ";
  const std::size_t end = a.substr(0, std::ranges::mismatch(a, b).in1 - a.begin()).rfind(dash);
  return end == a.npos ? 0 : end + dash.size();
}

}  // namespace

Sheet::Sheet(const Cells& cells, const DatasetOptions& options)
    : source_(cells.source()), options_(options), markers_(options.ignore) {
  constexpr std::size_t sampled = 500;
  const Outline outline = find_outline(cells, options);
  header_ = outline.header;
  keep_data(outline.body);
  const std::size_t count = std::min(rows_.size(), sampled);
  for (std::size_t i = 0; i < count; ++i) sample_.push_back(rows_[i * rows_.size() / count]);
  name_columns();
}

void Sheet::keep_data(Records body) {
  const std::size_t all = body.size();
  while (body.size() > 1) {
    const Records above = body.first(body.size() - 1);
    if (!is_labelled_as_totals(body.back(), above) &&
        !(is_matrix(options_.layout) && sums_up(body.back(), above)))
      break;
    body = above;
  }
  // Files that were joined end to end.
  const auto repeats_header = [&](const CellRow& row) {
    return std::ranges::any_of(header_, [&](const CellRow& headings) {
      return are_equal(row, headings) && row.count(cell_number) < row.used_size();
    });
  };
  rows_.reserve(body.size());
  std::ranges::remove_copy_if(body, std::back_inserter(rows_), repeats_header);
  if (rows_.empty()) Place{source_}.fail("the file has a header but no rows");
  rows_left_out_ = static_cast<std::int64_t>(all - rows_.size());
}

void Sheet::name_columns() {
  int width = 0;
  for (const CellRow& row : header_) width = std::max(width, row.used_size());
  const auto is_one_longer = [&](const CellRow& row) { return row.size() == header_[0].size() + 1; };
  if (width > 1 && std::ranges::all_of(rows_, is_one_longer) &&
      std::ranges::any_of(rows_, [](const CellRow& row) { return row.used_size() == row.size(); }) &&
      is_distinct(0))
    shift_ = 1, ++width;
  if (width <= 1)
    for (const CellRow& row : rows_) width = std::max(width, row.used_size());

  std::vector<std::string_view> lowest(width + 2);  // It has a blank at each end.
  for (const CellRow& row : header_)
    for (int c = 0; c < width; ++c)
      if (const std::string_view cell = header_cell(row, c); !cell.empty() && !is_import_id(cell))
        lowest[c + 1] = cell;
  for (int c = 1; c <= width; ++c) {
    const std::size_t question =
        std::max(shared_question(lowest[c], lowest[c - 1]), shared_question(lowest[c], lowest[c + 1]));
    headings_.emplace_back(lowest[c].substr(header_.size() > 1 ? question : 0));
  }
}

int Sheet::place(int column) const {
  int found = named_place(heading(column));
  for (const CellRow& row : header_)
    if (found == 0 && header_.size() > 1 && folded(heading(column)) == "response")
      found = named_place(header_cell(row, column));
  return found;
}

std::vector<std::string> Sheet::names(std::span<const int> columns) const {
  std::vector<std::string> lowest, highest;
  for (const int column : columns) {
    lowest.emplace_back(unguarded(heading(column)));
    highest.emplace_back(unguarded(header_cell(header_.front(), column)));
  }
  const auto differ = [](const std::vector<std::string>& names) {
    return std::set(names.begin(), names.end()).size() == names.size();
  };
  return header_.size() > 1 && !differ(lowest) && differ(highest) ? highest : lowest;
}

std::string Sheet::title(int column) const {
  return heading(column).empty() ? fmt::format("column {}", column + 1) : excerpt(unguarded(heading(column)));
}

std::vector<int> Sheet::find(std::string_view columns, Setting setting) const {
  std::string_view last_text = columns;
  const std::int64_t first = to_integer(trimmed(take_until(last_text, '-'))).value_or(0);
  const std::int64_t last =
      columns.find('-') == columns.npos ? first : to_integer(trimmed(last_text)).value_or(0);
  if (first >= 1 && first <= last && last <= width())
    return items_between(static_cast<int>(first) - 1, static_cast<int>(last) - 1);

  const std::string wanted = composed(trimmed(columns)).value_or("");
  for (const bool is_exact : {true, false}) {
    const auto matches = [&](std::string_view cell) {
      return !cell.empty() && (is_exact ? unguarded(cell) == wanted : folded(cell) == folded(wanted));
    };
    std::vector<int> found;
    for (int c = 0; c < width(); ++c)
      if (matches(heading(c)) ||
          std::ranges::any_of(header_, [&](const CellRow& row) { return matches(header_cell(row, c)); }))
        found.push_back(c);
    if (found.size() == 1) return found;
    if (found.size() > 1)
      fail(fmt::format("columns {} and {} are both headed {}; give a number", found[0] + 1, found[1] + 1,
                       excerpt(columns)),
           setting);
  }
  fail(fmt::format("{} is no heading, and not among the columns 1 to {}{}", excerpt(columns), width(),
                   first > 0 ? "" : suggestion(columns, headings_)),
       setting);
}

double Sheet::share(int column, const std::function<bool(std::string_view)>& test) const {
  double filled = 0, passed = 0;
  for (const CellRow& row : sample_)
    if (is_filled(row[column])) ++filled, passed += test(row[column]);
  if (filled > 0) return passed / filled;
  const std::string_view rare = first_value(column);
  return !rare.empty() && test(rare) ? 1 : 0;
}

std::vector<std::vector<int>> Sheet::sharing_groups(std::span<const int> columns) const {
  boost::disjoint_sets_with_storage<> sets(columns.size());
  std::size_t apart = columns.size();
  tsl::robin_map<std::string, std::size_t> first_holder;
  for (const CellRow& row : rows_)
    for (std::size_t i = 0; i < columns.size() && apart > 1; ++i)
      for (std::string_view cell = row[columns[i]]; !cell.empty();) {
        const std::string_view value = trimmed(take_until(cell, '|'));
        if (!is_filled(value)) continue;
        const std::size_t other =
            first_holder.try_emplace(plain_numeral(value).value_or(std::string(value)), i).first->second;
        if (sets.find_set(i) != sets.find_set(other)) sets.union_set(i, other), --apart;
      }
  std::vector<std::vector<int>> groups(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) groups[sets.find_set(i)].push_back(columns[i]);
  std::ranges::stable_sort(groups, std::greater(), &std::vector<int>::size);
  groups.resize(apart);
  return groups;
}

}  // namespace mallownet

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "io/datasets/roles.hpp"
#include "io/datasets/words.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

// Checks of a sheet's structure. Each can only refuse: none changes how a file is read.
namespace mallownet {
namespace {

struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
};

Range range_of(const Sheet& sheet, int column) {
  Range range;
  for (const CellRow& row : sheet.sample())
    if (const auto score = cell_score(row[column]); score && !sheet.is_marker(row[column]))
      range = {std::min(range.low, *score), std::max(range.high, *score)};
  return range;
}

// k columns that hold the same k items, as when all voters put one item first.
bool is_tier(const Sheet& sheet, const std::vector<int>& group, std::size_t most_rows) {
  std::set<std::string_view> values;
  std::size_t rows = 0;
  for (const CellRow& row : sheet.rows()) {
    rows += sheet.is_filled(row[group[0]]);
    for (const int column : group)
      if (sheet.is_filled(row[column])) values.insert(row[column]);
    if (rows > most_rows || values.size() > group.size()) return false;
  }
  return true;
}

// For each column, the share of its cells whose value another column has too. NaN for too few to tell.
std::vector<double> shares_in_common(const Sheet& sheet, std::span<const int> columns) {
  constexpr int fewest_cells = 50;
  tsl::robin_map<std::string_view, int> only_holder;
  for (const CellRow& row : sheet.sample())
    for (const int column : columns)
      if (int& holder = only_holder.try_emplace(row[column], column).first.value(); holder != column)
        holder = -1;
  std::vector<double> shares;
  for (const int column : columns) {
    const auto filled = std::ranges::count_if(
        sheet.sample(), [&](const CellRow& row) { return sheet.is_filled(row[column]); });
    const auto is_shared = [&](std::string_view cell) {
      return only_holder[cell] < 0 || plain_numeral(cell);
    };
    shares.push_back(filled < fewest_cells ? NAN : sheet.share(column, is_shared));
  }
  return shares;
}

bool numbers_the_rows(const Sheet& sheet, int column) {
  constexpr std::size_t fewest_rows = 6;
  const Records rows = sheet.rows();
  const auto first = to_integer(rows[0][column]);
  if (!first || rows.size() < fewest_rows) return false;
  return std::ranges::all_of(rows, [&](const CellRow& row) {
    return cell_number(row[column]) == static_cast<double>(*first) + (&row - rows.data());
  });
}

void check_headings(const Sheet& sheet, std::span<const int> columns) {
  for (const int column : columns) {
    const HeadingMeaning meaning(sheet.heading(column));
    const bool is_inner_letter =
        sheet.heading(column).size() == 1 && column != columns.front() && column != columns.back();
    if (meaning.may_be(Role::count) && !is_inner_letter && !sheet.options().roles.contains(Role::count))
      sheet.fail(sheet.title(column) + " could be an item, or the count of its row", Setting::columns);
    if (meaning.is_aside() || meaning.may_be(Role::voter) ||
        std::ranges::any_of(std::array{Role::item, Role::rank, Role::rating, Role::winner},
                            [&](Role role) { return meaning.is(role); }))
      sheet.fail(sheet.title(column) + " may not be an item", Setting::columns);
  }
}

void check_ranks(const Sheet& sheet, std::span<const int> columns) {
  const std::vector<int> strict = strict_ranks_among(sheet, columns);
  if (strict.size() == columns.size()) return;
  check_headings(sheet, columns);
  const auto is_rank = [&](std::string_view cell) { return cell_score(cell) <= columns.size(); };
  for (const int column : columns)
    if (sheet.sample().size() > 1 && !sheet.first_value(column).empty() &&
        sheet.share(column, is_rank) < 0.5 &&
        (sheet.distinct_values(column) > 2 || sheet.share(column, is_rank) == 0))
      sheet.fail(fmt::format("{} does not hold ranks from 1 to {}", sheet.title(column), columns.size()),
                 Setting::columns);

  const auto is_full = [&](const CellRow& row) {
    return std::ranges::all_of(strict, [&](int c) { return sheet.is_filled(row[c]); });
  };
  if (sheet.header_rows() > 0 && strict.size() > 2 && sheet.sample().size() > 2 &&
      std::ranges::all_of(sheet.sample(), is_full))
    sheet.fail(
        fmt::format("{} to {} are a whole ranking in each row, so the other columns may be another question",
                    sheet.title(strict.front()), sheet.title(strict.back())),
        Setting::columns);
}

void check_ratings(const Sheet& sheet, std::span<const int> columns) {
  constexpr double other_scale = 1000;
  check_headings(sheet, columns);
  std::vector<double> highs;
  for (const int column : columns) highs.push_back(std::abs(range_of(sheet, column).high));
  std::ranges::sort(highs);
  const double usual = std::max(highs[(highs.size() - 1) / 2], 1.0);
  for (const int column : columns) {
    if (const Range range = range_of(sheet, column);
        range.low <= range.high && range.low > other_scale * usual)
      sheet.fail(sheet.title(column) + " is on another scale than the rest, so it may not be an item",
                 Setting::columns);
    if (numbers_the_rows(sheet, column))
      sheet.fail(sheet.title(column) + " counts the rows, so it may not be an item", Setting::columns);
  }
}

}  // namespace

void check_places(const Sheet& sheet, std::span<const int> columns) {
  constexpr std::size_t few_rows =
      9;  // Past these, a column at the edge with one value is more likely a label.
  const std::vector<std::vector<int>> groups = sheet.sharing_groups(columns);
  const std::vector<int>& main = groups.front();
  for (const std::vector<int>& group : std::span(groups).subspan(main.size() > 1)) {
    const int column = group.front();
    const bool is_inside = column > main.front() && column < main.back();
    const bool has_own_heading = !sheet.heading(column).empty() && heading_number(sheet.heading(column)) < 0;
    if (sheet.first_value(column).empty() || is_tier(sheet, group,
                                                     is_inside         ? sheet.rows().size()
                                                     : has_own_heading ? 0
                                                                       : few_rows))
      continue;
    sheet.fail(sheet.title(column) + " shares no value with the other places, so it may not be one",
               Setting::columns);
  }
  // Row numbers share a few values with numbered items.
  const std::vector<double> shares = shares_in_common(sheet, columns);
  const auto odd = std::ranges::find_if(shares, [](double share) { return share < 0.15; });
  if (odd != shares.end() && std::ranges::any_of(shares, [](double share) { return share > 0.9; }))
    sheet.fail(sheet.title(columns[odd - shares.begin()]) +
                   " shares few values with the other places, so it may not be one",
               Setting::columns);
}

void check_scores(const Sheet& sheet, Layout layout, std::span<const int> columns) {
  layout == Layout::ranks ? check_ranks(sheet, columns) : check_ratings(sheet, columns);
}

std::vector<int> strict_ranks_among(const Sheet& sheet, std::span<const int> columns) {
  const auto count = int_size(columns);
  std::vector<int> earliest(count);  // Where a run that ends here can start.
  tsl::robin_map<double, int> last_holder;
  for (const CellRow& row : sheet.sample()) {
    last_holder.clear();
    for (int i = 0; i < count; ++i) {
      const std::string_view cell = row[columns[i]];
      if (!sheet.is_filled(cell)) continue;
      const double rank = cell_score(cell).value_or(0);
      const bool is_rank = rank >= 1 && rank <= count && rank == std::floor(rank);
      earliest[i] = std::max(earliest[i], is_rank ? std::exchange(last_holder[rank], i + 1) : i + 1);
    }
  }
  std::vector<double> highest;
  for (const int column : columns) highest.push_back(range_of(sheet, column).high);

  std::span<const int> best;
  for (int end = 1, start = 0; end <= count; ++end) {
    start = std::max(start, earliest[end - 1]);
    if (end < count && earliest[end] <= start) continue;
    int first = start, last = end;
    while (first < last && std::max(highest[first], highest[last - 1]) > last - first)
      highest[first] > highest[last - 1] ? ++first : --last;
    if (last - first > std::max<int>(best.size(), 1) &&
        *std::max_element(&highest[first], &highest[last - 1] + 1) <= last - first)
      best = columns.subspan(first, last - first);
  }
  return {best.begin(), best.end()};
}

}  // namespace mallownet

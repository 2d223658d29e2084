// Which columns hold the items, where the options do not list them. A column that may be something else is
// refused, and never passed over.
#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/datasets/roles.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

// The columns whose headings have a number, in the order of those.
ColumnList by_number(const Sheet& sheet, const ColumnList& columns, int (*number_of)(std::string_view)) {
  const auto number = [&](int column) { return number_of(sheet.headings[column]); };
  ColumnList numbered = those_of(columns, [&](int column) { return number(column) >= 0; });
  std::ranges::stable_sort(numbered, {}, number);
  return numbered.size() > 1 || columns.size() == 1 ? numbered : ColumnList();
}

// The columns in groups, the largest first, such that no two groups share a value.
std::vector<ColumnList> groups_of(const Sheet& sheet, const ColumnList& columns) {
  ColumnList leaders = all_items(sheet.width());  // Each column's group is known by one of its columns.
  tsl::robin_map<std::string, int> first_holder;
  std::size_t apart = columns.size();
  for (auto row = sheet.rows.begin(); row != sheet.rows.end() && apart > 1; ++row)
    for (const int column : columns)
      for (std::string_view cell = (*row)[column]; sheet.is_filled(cell);) {
        const std::string value =
            plain_spelling(trimmed(take_until(cell, contains(cell, name_mark) ? name_mark : '|')));
        const int own = leaders[column],
                  other = leaders[first_holder.try_emplace(value, column).first->second];
        if (own != other) std::ranges::replace(leaders, own, other), --apart;
      }
  std::vector<ColumnList> groups(sheet.width());
  for (const int column : columns) groups[leaders[column]].push_back(column);
  std::ranges::stable_sort(groups, std::greater(), &ColumnList::size);
  groups.resize(apart);
  return groups;
}

// Places hold one set of items, so they share their values. The exception is a tier: k columns with the same
// k items in each row, as when all voters put one item first. At the edge of the table that could be a label
// too, so it passes only in a few rows, and without a heading of its own.
void require_one_set_of_items(const Sheet& sheet, const ColumnList& columns) {
  constexpr std::size_t few_rows = 9;
  const std::vector<ColumnList> groups = groups_of(sheet, columns);
  const ColumnList& main = groups[0];
  for (const ColumnList& group : std::span(groups).subspan(main.size() > 1)) {
    const int column = group[0];
    const std::size_t values = sheet.distinct_values(group);
    const std::string& heading = sheet.headings[column];
    const bool may_be_label =
        (column <= main.front() || column >= main.back()) &&
        (sheet.rows.size() > few_rows || (!heading.empty() && heading_number(heading) < 0));
    if (values > (may_be_label ? 0 : group.size()))
      sheet.doubt(column, "shares no value with the other places, so it may not be one");
  }
  // Voters' numbers share a few values with numbered items, but there are far more of them.
  constexpr std::size_t many_times = 4;
  const std::size_t usual = std::max(few_rows, sheet.distinct_values({columns[columns.size() / 2]}));
  for (const int edge : {columns.front(), columns.back()})
    if (sheet.share(edge, is_text) == 0 && sheet.distinct_values({edge}) > many_times * usual)
      sheet.doubt(edge, "shares few values with the other places, so it may not be one");
}

// A column that picks among the places makes them an order of display, and not of preference.
void refuse_picks_beside(const Roles& roles, const ColumnList& places) {
  const Sheet& sheet = roles.sheet;
  std::set<std::string_view> items;
  for (const CellRow& row : sheet.sample)
    for (const int column : places) items.insert(row[column]);
  const auto is_item = [&](std::string_view cell) { return items.contains(cell) && !cell_number(cell); };
  for (const int column : roles.unexplained())
    if (const std::string& heading = sheet.headings[column];
        named_place(heading) < 0 && (may_head(heading, Role::winner) || may_head(heading, Role::best) ||
                                     sheet.share(column, is_item) > 0.5))
      sheet.doubt(column, "is not headed as a place, but seems to pick among the items");
}

// Whether each sampled row ranks these k columns from 1 to k, without ties.
bool is_strict_ranking(const Sheet& sheet, std::span<const int> columns, bool allows_gaps) {
  for (const CellRow& row : sheet.sample) {
    std::vector<bool> is_given(columns.size() + 1);
    for (const int column : columns) {
      if (allows_gaps && !sheet.is_filled(row[column])) continue;
      const double rank = cell_score(row[column]).value_or(0);
      if (rank < 1 || rank > columns.size() || is_given[rank]) return false;
      is_given[rank] = true;
    }
  }
  return true;
}

// A survey's export may hold several questions, and one that asks for a ranking has a few items.
void refuse_other_questions(const Sheet& sheet, std::span<const int> columns) {
  constexpr std::size_t fewest = 3, most_items = 100;
  if (sheet.header.empty() || sheet.sample.size() < fewest) return;
  for (std::size_t size = fewest; size < std::min(columns.size(), most_items); ++size)
    for (std::size_t first = 0; first + size <= columns.size(); ++first)
      if (is_strict_ranking(sheet, columns.subspan(first, size), false))
        sheet.doubt(
            columns[first],
            fmt::format("to {} are a whole ranking in each row, so the other columns may be another question",
                        sheet.title(columns[first + size - 1])));
}

void refuse_headings_of_roles(const Sheet& sheet, const ColumnList& columns) {
  using enum Role;
  for (const int column : columns) {
    const std::string& heading = sheet.headings[column];
    const bool is_inner_letter = heading.size() == 1 && column != columns.front() && column != columns.back();
    if (may_head(heading, count) && !is_inner_letter && !sheet.options.roles.contains(count))
      sheet.doubt(column, "could be an item, or the count of its row");
    for (const Role role : {item, rank, rating, winner})
      if (surely_heads(heading, role) || is_aside(heading) || may_head(heading, voter))
        sheet.doubt(column, "may not be an item");
  }
}

// Ranks end at the number of items. Ratings have no end, but times and ids dwarf them.
void refuse_other_scales(const Sheet& sheet, const ColumnList& columns, bool are_ranks) {
  constexpr double dwarfs = 1000;
  constexpr std::size_t fewest_counted = 6;
  std::vector<double> sizes;
  for (const int column : columns)
    sizes.push_back(std::abs(cell_score(sheet.first_value(column)).value_or(0)));
  std::ranges::sort(sizes);
  const double limit = are_ranks ? columns.size() : dwarfs * std::max(sizes[(sizes.size() - 1) / 2], 1.0);
  for (const int column : columns) {
    if (sheet.share(column,
                    [&](std::string_view cell) { return cell_score(cell).value_or(HUGE_VAL) > limit; }) == 1)
      sheet.doubt(column, "is on another scale than the rest, so it may not be an item");
    double next = cell_number(sheet.rows[0][column]).value_or(NAN);
    if (sheet.rows.size() >= fewest_counted && std::ranges::all_of(sheet.rows, [&](const CellRow& row) {
          return cell_number(row[column]) == next++;
        }))
      sheet.doubt(column, "counts the rows, so it may not be an item");
  }
}

}  // namespace

// Headings such as V1, V2 and V3 only count the places, so they must do that without a gap.
ColumnList headed_places(const Sheet& sheet, const ColumnList& columns) {
  if (ColumnList named = by_number(sheet, columns, named_place); !named.empty()) return named;
  ColumnList numbered = by_number(sheet, columns, heading_number);
  for (int next = 0; const int column : numbered) {
    const int number = heading_number(sheet.headings[column]);
    if (number != next && (next > 0 || number > 1)) return {};
    next = number + 1;
  }
  return numbered;
}

ColumnList find_places(const Roles& roles) {
  const Sheet& sheet = roles.sheet;
  const bool is_told = !roles.items.empty();
  ColumnList candidates = is_told ? roles.items : roles.unexplained();
  ColumnList headed = headed_places(sheet, candidates);
  const bool are_named = !headed.empty() && named_place(sheet.headings[headed[0]]) > 0;
  const auto twice =
      std::ranges::adjacent_find(headed, {}, [&](int c) { return heading_number(sheet.headings[c]); });
  if (!is_told && twice != headed.end()) roles.refuse_rivals(twice[0], twice[1], "same place");
  if (!is_told && are_named) refuse_picks_beside(roles, headed);
  if (are_named && twice == headed.end() && (!is_told || headed.size() == candidates.size())) return headed;

  if (candidates.size() < 2)
    sheet.fail("each row has one cell to read, so these are not orders", Setting::layout);
  const auto is_worded = [](std::string_view cell) { return !cell_number(cell) && cell_score(cell); };
  if (!sheet.header.empty() && headed.empty() &&
      std::ranges::all_of(candidates, [&](int c) { return sheet.share(c, is_worded) == 1; }))
    sheet.fail("the cells name places, so these are ranks and not orders", Setting::layout);
  if (is_told) return candidates;
  if (!headed.empty() && headed.size() < candidates.size())
    sheet.fail("only some of the headings are numbered, so the others may not be places", Setting::columns);
  require_one_set_of_items(sheet, candidates);
  return headed.empty() ? candidates : headed;
}

ColumnList find_scored_items(const Roles& roles) {
  if (!roles.items.empty()) return roles.items;
  const Sheet& sheet = roles.sheet;
  const bool are_ranks = sheet.options.layout == Layout::ranks;
  // A column without one score holds remarks. An empty one is an item that nobody ranked.
  ColumnList columns = those_of(roles.free, [&](int c) {
    const auto has_score = [&](const CellRow& row) {
      return (are_ranks ? cell_rank : cell_score)(row[c]).has_value();
    };
    return sheet.header.empty() ||
           (sheet.first_value(c).empty() ? !is_aside(sheet.headings[c])
                                         : std::ranges::any_of(sheet.rows, has_score));
  });
  if (columns.empty() || (columns.size() == 1 && roles.free.size() > 1))
    sheet.fail("fewer than two columns hold numbers, so the columns are not the items", Setting::layout);
  if (are_ranks && is_strict_ranking(sheet, columns, true)) return columns;
  refuse_headings_of_roles(sheet, columns);
  refuse_other_scales(sheet, columns, are_ranks);
  if (are_ranks) refuse_other_questions(sheet, columns);
  return columns;
}

// They are the one series of headings such as option1, option2 or variety_a, variety_b, or else all the rest.
ColumnList find_items_shown(const Roles& roles) {
  if (!roles.items.empty()) return roles.items;
  std::map<std::vector<std::string>, ColumnList> series;
  for (const int column : roles.free)
    if (auto words = words_of(roles.sheet.headings[column]);
        !words.empty() && (words.back().size() == 1 || to_integer(words.back())))
      words.pop_back(), series[words].push_back(column);
  std::erase_if(series, [](const auto& entry) { return entry.second.size() < 2; });
  if (series.size() == 1) return series.begin()->second;
  ColumnList rest = roles.unexplained();
  if (series.size() > 1 || rest.size() < 2)
    roles.sheet.fail("it is not clear which columns hold the items shown", Setting::columns);
  require_one_set_of_items(roles.sheet, rest);
  return rest;
}

}  // namespace mallownet

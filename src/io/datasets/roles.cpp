#include "io/datasets/roles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ranking/groups.hpp"

namespace mallownet {

ColumnList those_of(ColumnList columns, const std::function<bool(int)>& test) {
  std::erase_if(columns, std::not_fn(test));
  return columns;
}

Roles::Roles(const Sheet& table) : sheet(table), free(all_items(sheet.width())) {
  take_what_is_asked_for();
  std::erase_if(free, [&](int c) {
    return !sheet.header.empty() && sheet.headings[c].empty() && sheet.first_value(c).empty();
  });
  layout = &entry_of(sheet.options.layout ? *sheet.options.layout : evident_layout());
  for (const auto& [role, name] : sheet.options.roles)
    if (role != Role::voter && role != Role::count && !contains(layout->roles, role))
      sheet.fail(fmt::format("the layout {} has no role {}", layout->name, name_of(role)), Setting::layout);
  if (!items.empty() && (layout->kind == RowKind::one_score || layout->kind == RowKind::comparison))
    sheet.fail(
        fmt::format("the layout {} takes a role for each column, and no list of columns", layout->name),
        Setting::roles);

  const bool has_row_names = !sheet.header.empty() && !free.empty() && names_rows(sheet.headings[free[0]]);
  const int row_names = has_row_names ? free[0] : -1;
  std::erase(free, row_names);
  find(Role::count, layout->kind == RowKind::scores);
  const bool joins_rows = layout->kind >= RowKind::one_score;
  if (!joins_rows) find_label_of_row();
  // This column decides which rows are one ranking, so not even "id" beside "user" is taken for granted.
  if (joins_rows && is_open(Role::voter))
    play_one(Role::voter,
             those_of(headed(Role::voter), [&](int c) { return !sheet.first_value(c).empty(); }));
  if (has_row_names && is_open(Role::voter) && (!joins_rows || sheet.is_distinct(row_names)))
    play(Role::voter, row_names);
}

void Roles::play(Role role, int column) {
  played.emplace(role, column);
  std::erase(free, column);
}

ColumnList Roles::headed(Role role, bool (*heads)(std::string_view, Role)) const {
  return those_of(free, [&](int c) { return heads(sheet.headings[c], role); });
}

ColumnList Roles::unexplained() const {
  return those_of(free, [&](int c) { return !is_aside(sheet.headings[c]); });
}

void Roles::refuse_rivals(int a, int b, std::string_view role) const {
  sheet.fail(fmt::format("both {} and {} could be the {}", sheet.title(a), sheet.title(b), role),
             Setting::roles);
}

void Roles::play_one(Role role, const ColumnList& found) {
  if (found.size() > 1) refuse_rivals(found[0], found[1], name_of(role));
  if (!found.empty()) play(role, found[0]);
}

int Roles::find(Role role, bool must_be_sure) {
  const ColumnList sure = headed(role, surely_heads);
  if (is_open(role)) play_one(role, must_be_sure || !sure.empty() ? sure : headed(role));
  return (*this)[role];
}

int Roles::require(Role role) {
  if (find(role) < 0)
    sheet.fail(fmt::format("no column is known to have the role {}", name_of(role)), Setting::roles);
  return (*this)[role];
}

void Roles::take_what_is_asked_for() {
  const auto claim = [&](int column, Setting setting) {
    if (std::erase(free, column) == 0) sheet.doubt(column, "is asked for twice", setting);
    return column;
  };
  for (const auto& [role, name] : sheet.options.roles)
    for (const int column : name == no_column ? ColumnList() : sheet.find(name, Setting::roles)) {
      if (role != Role::voter && played.contains(role))
        sheet.fail(fmt::format("the role {} takes one column", name_of(role)), Setting::roles);
      played.emplace(role, claim(column, Setting::roles));
    }
  // Some files show the best and the worst only in their own columns, so those may have a role too.
  for (const std::string& name : sheet.options.columns)
    for (const int c : sheet.find(name, Setting::columns))
      items.push_back(sheet.options.layout == Layout::best_worst ? c : claim(c, Setting::columns));
}

// Only names can tell, since a table of numbers could hold ranks, ratings or orders.
Layout Roles::evident_layout() const {
  const auto is_there = [&](Role role) { return played.contains(role) || !headed(role).empty(); };
  if (is_there(Role::winner) && is_there(Role::loser)) return Layout::pairs;
  for (const int column : headed_places(sheet, items.empty() ? free : items))
    if (sheet.share(column, is_text) > 0.5) return Layout::orders;
  sheet.fail("the table does not say what its cells hold", Setting::layout);
}

// Where a row is a voter, this column only names it. A frame's index comes first, then a first column of
// names, then a column with a voter's heading. A second such column among scores stays, and is refused there.
void Roles::find_label_of_row() {
  if (free.empty()) return;
  const int first = free[0];
  const bool are_scores = layout->kind == RowKind::scores;
  const ColumnList ids = headed(Role::voter, surely_heads);
  const auto has_name = [&](const CellRow& row) {
    return sheet.is_filled(row[first]) && !cell_rank(row[first]);
  };
  const bool holds_names = (are_scores && std::ranges::all_of(sheet.sample, has_name)) ||
                           (may_head(sheet.headings[first], Role::voter) && sheet.is_distinct(first));
  ColumnList found = those_of(free, [&](int c) { return c < sheet.cells.index_columns; });
  if (found.empty() && (holds_names || !ids.empty()))
    found = {ids.empty() || (holds_names && !is_aside(sheet.headings[first])) ? first : ids[0]};
  if (is_open(Role::voter))
    for (const int column : found) play(Role::voter, column);
  std::erase_if(free, [&](int c) { return contains(found, c) || (!are_scores && contains(ids, c)); });
}

}  // namespace mallownet

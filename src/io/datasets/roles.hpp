#pragma once

#include <map>

#include "io/datasets/layouts.hpp"
#include "io/datasets/sheet.hpp"

namespace mallownet {

/// The columns that pass a test.
ColumnList those_of(ColumnList columns, const std::function<bool(int)>& test);

/// What each column of a sheet is for. The options come first, and known headings second. Whatever leaves a
/// doubt throws ReadingError.
class Roles {
 public:
  /// Settles the layout, the count and the voter. The layout's own function asks for the rest.
  explicit Roles(const Sheet& table);

  const Sheet& sheet;
  const LayoutEntry* layout = nullptr;
  std::multimap<Role, int> played;
  ColumnList items;  ///< The columns of items, or of places from the best on.
  ColumnList free;   ///< The columns that have no use yet.

  /// The role's column so far, or -1.
  int operator[](Role role) const { return played.contains(role) ? played.find(role)->second : -1; }
  /// Whether it has no column, and the options do not forbid it one.
  bool is_open(Role role) const { return !played.contains(role) && !sheet.options.roles.contains(role); }
  void play(Role role, int column);
  /// Gives an open role to the column that has its heading. Returns the role's column, or -1.
  int find(Role role, bool must_be_sure = false);
  int require(Role role);

  /// The free columns whose heading may mean the role.
  ColumnList headed(Role role, bool (*heads)(std::string_view, Role) = may_head) const;
  /// The free columns, without those that only tell of the voter or the occasion.
  ColumnList unexplained() const;
  [[noreturn]] void refuse_rivals(int a, int b, std::string_view role) const;

 private:
  void play_one(Role role, const ColumnList& found);
  void take_what_is_asked_for();
  Layout evident_layout() const;
  void find_label_of_row();
};

// These find the columns of items, unless the options list them. They are in item_columns.cpp.

/// The columns whose headings name or count places, from the best on.
ColumnList headed_places(const Sheet& sheet, const ColumnList& columns);
ColumnList find_places(const Roles& roles);
ColumnList find_scored_items(const Roles& roles);
ColumnList find_items_shown(const Roles& roles);

}  // namespace mallownet

#pragma once

#include <map>
#include <span>
#include <vector>

#include "io/datasets/sheet.hpp"

namespace mallownet {

/// What each column of a sheet is for.
struct Roles {
  Layout layout;
  std::map<Role, int> played{};
  std::vector<int> items{};  ///< The columns of items, or of places from the best on.

  /// -1 if no column plays it.
  int operator[](Role role) const { return played.contains(role) ? played.at(role) : -1; }
};

/// Whether a row says nothing of the items that it leaves out.
inline bool is_comparisons(Layout layout) {
  return layout == Layout::pairs || layout == Layout::matches || layout == Layout::best_worst;
}

/// Whether a voter's evidence is spread over rows.
inline bool joins_rows(Layout layout) { return is_comparisons(layout) || layout == Layout::long_form; }

/// From the options, and else from known headings. Throws ReadingError where that leaves a doubt.
Roles assign_roles(const Sheet& sheet);

/// Throws ReadingError unless these columns, which no heading names as places, hold one set of items.
void check_places(const Sheet& sheet, std::span<const int> columns);

/// Throws ReadingError if one of these columns of ranks or ratings may be something other than an item.
void check_scores(const Sheet& sheet, Layout layout, std::span<const int> columns);

/// The most neighbours among these columns in which each row ranks without ties. Empty if there are not two.
std::vector<int> strict_ranks_among(const Sheet& sheet, std::span<const int> columns);

}  // namespace mallownet

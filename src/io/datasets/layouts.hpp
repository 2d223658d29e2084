#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "mallownet/dataset_file.hpp"

namespace mallownet {

class BallotBox;

/// What a row of a table holds. From `one_score` on, the rows of one voter make one ranking. From
/// `comparison` on, a row says nothing of the items that it leaves out.
enum class RowKind { scores, order, one_score, comparison, choice };

/// A row of the table of layouts.
struct LayoutEntry {
  std::string_view name;
  RowKind kind;
  std::vector<Role> roles;  ///< The roles that it has besides the voter and the count.
  void (*read)(BallotBox&);
  std::string_view summary;  ///< It tells the user what a row is, and which roles it needs.
};

/// The entries are in the order of the enum Layout.
const std::vector<LayoutEntry>& layouts();

inline const LayoutEntry& entry_of(Layout layout) { return layouts()[static_cast<int>(layout)]; }

/// Whether the options name a layout with such rows.
inline bool has_rows_of(RowKind kind, const DatasetOptions& options) {
  return options.layout && entry_of(*options.layout).kind == kind;
}

}  // namespace mallownet

#pragma once

#include "io/datasets/cells.hpp"

// Rows of totals or means at the foot of a table.
namespace mallownet {

/// Whether it is a label such as "Total", "Mean" or "SD".
bool names_summary(std::string_view cell);

/// Whether the row's label and its numbers both show a summary of the voters above it. Throws InputError if
/// only one of the two does, and the row is unlike the voters too. `ends_scores` says that the row is at the
/// very foot of a table of ranks or ratings, where totals may lack a label, and a median may look like a
/// voter.
bool is_summary(const CellRow& row, Records voters, bool ends_scores, const std::string& source);

}  // namespace mallownet

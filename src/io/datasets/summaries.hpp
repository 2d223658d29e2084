#pragma once

#include "io/datasets/cells.hpp"

// Rows of totals or means at the foot of a table.
namespace mallownet {

/// Whether it is a label such as "Total", "Mean" or "SD".
bool names_summary(std::string_view cell);

/// Whether the first of the table's last rows is a summary of the voters above it, by both its label and its
/// numbers. Throws InputError if only one of the two says so, and the row is unlike the voters too.
bool is_summary(Records foot, Records voters, bool are_scores, const std::string& source);

}  // namespace mallownet

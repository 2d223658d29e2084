#pragma once

#include <string>
#include <string_view>

#include "io/datasets/cells.hpp"

namespace mallownet {

/// Text as one CSV cell: quoted where it must be, and with an apostrophe before what a spreadsheet would run
/// as a formula.
std::string csv_cell(std::string_view text);

/// Splits text at commas, semicolons or tabs, or else at bars or spaces. With `has_lists`, a mark that only
/// parts the items of a list does not split.
Cells read_csv(std::string_view text, const std::string& source, bool has_lists = false);

}  // namespace mallownet

#pragma once

#include <string>
#include <string_view>

#include "io/datasets/cells.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// Text as one CSV cell: quoted where it must be, and with an apostrophe before what a spreadsheet would run
/// as a formula.
std::string csv_cell(std::string_view text);

/// Splits text at commas, semicolons or tabs, or else at bars or spaces. In the layout `lists`, a mark that
/// only separates the items of a list does not split.
Cells read_csv(std::string_view text, const std::string& source, const DatasetOptions& options);

}  // namespace mallownet

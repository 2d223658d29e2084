#pragma once

#include <string>
#include <string_view>

namespace mallownet {

/// Text as one CSV cell: quoted where it must be, and with an apostrophe before what a spreadsheet would run
/// as a formula. Our reader takes that apostrophe off again.
std::string csv_cell(std::string_view text);

}  // namespace mallownet

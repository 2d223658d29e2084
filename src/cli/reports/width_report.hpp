#pragma once

#include <optional>
#include <string>

#include "cli/reports/json.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/treewidth.hpp"

namespace mallownet::cli {

Json width_json(const WidthReport& width);

/// A column of the report. Without a width, the network is past the size limit.
struct WidthColumn {
  std::string title;
  std::optional<WidthReport> width;
};

/// A bare graph has no tables, so those rows are left out.
void print_widths(std::span<const WidthColumn> columns, bool has_tables);

/// A bar chart of the positions that the insertion sweep tracks, and the comparisons behind its peak.
void print_sweep(const Compiled& compiled, std::span<const std::string> names);

}  // namespace mallownet::cli

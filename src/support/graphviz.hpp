#pragma once

#include <string>
#include <string_view>

namespace mallownet {

/// Any text as a quoted DOT string that Graphviz shows as it is. A line feed breaks the line.
std::string dot_string(std::string_view text);

/// The opening of a drawing, with the style that ours share. `kind` is "graph" or "digraph".
std::string dot_header(std::string_view kind, std::string_view name);

/// Lays a drawing out with Graphviz. Throws InputError if that is not installed, and LimitError if the
/// drawing is too large for it.
std::string render_svg(std::string_view dot);

}  // namespace mallownet

#pragma once

#include <filesystem>
#include <iosfwd>

#include "mallownet/export.hpp"
#include "mallownet/formats.hpp"

namespace mallownet {

/// Throws InputError if the extension names no format.
Format output_format(const std::filesystem::path& path);

inline bool holds_tables(Format format) { return format == Format::uai || format == Format::xmlbif; }

/// What a graph, a decomposition, an order or a drawing is made from.
struct NetworkStructure {
  const Network& network;
  const WidthReport& width;
  const Problem* problem;  ///< Null where the network came from a file.
};

/// For a format that holds no tables.
void write_structure(std::ostream& out, Format format, Drawing drawing, const NetworkStructure& structure);

}  // namespace mallownet

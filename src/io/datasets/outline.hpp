#pragma once

#include "io/datasets/cells.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// A table without its title.
struct Outline {
  Records header;  ///< It has up to three rows, or none.
  Records body;
};

/// Finds the header of a file. Throws InputError if the first row is in doubt.
Outline find_outline(const Cells& cells, const DatasetOptions& options);

/// Qualtrics ends its header with a row of these.
inline bool is_import_id(std::string_view cell) { return cell.starts_with("{\"ImportId\""); }

}  // namespace mallownet

#pragma once

#include <optional>

#include "io/datasets/cells.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// A table without its title.
struct Outline {
  Records header;  ///< Up to three rows, or none.
  Records body;
};

/// Without a layout among the options, it takes any kind of header. Throws InputError if the table is empty,
/// and ReadingError if its first row is in doubt.
Outline find_outline(const Cells& cells, const DatasetOptions& options);

/// Qualtrics ends its header with a row of these.
inline bool is_import_id(std::string_view cell) { return cell.starts_with("{\"ImportId\""); }

inline bool is_matrix(std::optional<Layout> layout) {
  return layout == Layout::ranks || layout == Layout::ratings;
}

}  // namespace mallownet

#pragma once

#include <span>
#include <string>

#include "io/datasets/csv.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet {

/// A CSV file without its title.
struct Outline {
  Layout layout;
  const CsvTable::Record* header;  ///< Null if there is none.
  std::span<const CsvTable::Record> rows;
};

/// Throws InputError where the file leaves its layout or its header in doubt.
Outline find_outline(const CsvTable& table, const std::string& source, const DatasetOptions& options);

}  // namespace mallownet

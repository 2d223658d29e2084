#pragma once

#include <span>
#include <string>
#include <vector>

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

/// Where the data are in a CSV file, and what each column is for. A column that is absent is -1.
struct Sheet {
  Layout layout;
  std::span<const CsvTable::Record> rows;  ///< Below any title and header.
  std::vector<int> columns{};              ///< Of items or places. For pairs, the winner's and the loser's.
  std::vector<std::string> headings{};     ///< The items' names, if a matrix has a header.
  int voter = -1;
  int count = -1;
  int width = 0;  ///< No row may have anything further right.
};

/// Throws InputError where the file leaves its layout or its header in doubt.
Sheet find_sheet(const CsvTable& table, const std::string& source, const DatasetOptions& options);

}  // namespace mallownet

#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "mallownet/matrix.hpp"

namespace mallownet {

/// A matrix of probabilities with its labels.
struct ProbabilityGrid {
  std::string key;  ///< "rank" or "pairwise".
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  Matrix values;
  Matrix errors;  ///< Standard errors. Empty if the values are exact.

  bool is_estimate() const { return errors.rows() > 0; }
  /// An item is not compared with itself.
  bool has_cell(int row, int column) const { return key != "pairwise" || row != column; }
};

/// A line for each cell, as data frames want it.
void write_grids_csv(std::ostream& out, std::span<const ProbabilityGrid> grids);

/// Throws LimitError if a grid of this size is too large to draw.
void require_drawable(double cells);

/// An SVG picture with the grids one below the other.
void write_heat_map(std::ostream& out, std::span<const ProbabilityGrid> grids);

}  // namespace mallownet

#pragma once

#include <cstddef>
#include <vector>

#include "sweep/selection/tiling.hpp"

namespace mallownet {

/// The outer ideals whose inner picks run together.
constexpr int batch_size = 2 * lanes;

/// A level of the outer lattice, and where each of its ideals keeps its row of cells.
struct Layer {
  struct Batch {
    std::size_t offset;
    CellSpan cells;  ///< Of each of its rows, which follow one another.
  };

  Layer() = default;
  Layer(const Tiling& tiling, Level ideals);

  std::size_t size() const { return level.size(); }
  CellSpan cells(std::size_t ideal) const { return batches[ideal / batch_size].cells; }
  /// Cell c of the row lies at this plus c.
  std::ptrdiff_t origin(std::size_t ideal) const {
    const Batch& batch = batches[ideal / batch_size];
    return static_cast<std::ptrdiff_t>(batch.offset + ideal % batch_size * batch.cells.count()) -
           batch.cells.first;
  }
  double index_bytes() const;

  Level level;
  std::vector<Batch> batches;
  std::size_t cell_count = 0;
};

}  // namespace mallownet

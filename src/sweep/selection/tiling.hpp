#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "mallownet/resources.hpp"
#include "numeric/packet.hpp"
#include "plan/ideals.hpp"
#include "support/sequences.hpp"
#include "sweep/range.hpp"

// Following the lattice pick by pick takes a mispredicted branch or two for each product. So the items are
// split. An ideal is an ideal A of the outer items and an ideal B of the inner ones, and each A gets a dense
// row over all the B: a tile. A pick's weight is a product over the items that are left, so it is
//
//     (a number that depends on A) * (an entry of a fixed table over B),
//
// and either is 0 if it lacks a winner of the item. So pairs (A, B) that break the evidence just hold 0. An
// outer pick is then one multiply-add of two rows, and the inner picks run for several A at once, one in each
// lane. Good inner items are those that the rest seldom pin down, since they leave few zeros.
namespace mallownet {

/// The cells first..end-1 of a tile.
struct CellSpan {
  int first;
  int end;

  int count() const { return end - first; }
  CellSpan within(CellSpan other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
  CellSpan joined(CellSpan other) const { return {std::min(first, other.first), std::max(end, other.end)}; }
};

/// All the ideals among the inner items, by size. Each is a cell.
struct Tile {
  Tile(const Lattice& whole, const std::vector<bool>& is_inner);

  int size() const { return int_size(level_of); }
  /// The width includes the padding to whole packets.
  int width() const { return padded(size()); }
  const Word* picked(int cell) const { return &sets[std::size_t{1} * cell * lattice.sets().words]; }

  Lattice lattice;
  std::vector<Word> sets;
  std::vector<int> level_of;
  Picks arrivals;  ///< Here `other` is a cell.
  Picks departures;
  /// By item of the model, in whole packets. No pick of it starts or ends in another cell. So once an outer
  /// item is picked, the cells before these are empty, and until then, so are those after.
  std::vector<CellSpan> cells_of;
};

/// The split of the items that is predicted to be quickest, and what a pass over it takes in doubles.
struct Tiling {
  Lattice outer;
  Tile tile;
  std::vector<Interval> twins;  ///< The lattice keeps each of these in reference order.
  std::vector<Report> reports{};

  int shares = 1;  ///< A level is split into at most so many tasks, on any machine.
  double seconds_per_cell = 0;
  Cost pass{};            ///< One pass that keeps nothing takes this.
  double kept_bytes = 0;  ///< More, to keep every level.

  int items() const { return outer.size() + tile.lattice.size(); }
  double plan_bytes() const {
    return (items() * (2 * outer.sets().words + 16.0) + 4.0 * tile.arrivals.all.size()) * sizeof(Word);
  }
};

Tiling split_lattice(const Lattice& whole, const std::vector<bool>& is_inner);

/// Null if the model is too large for a lattice.
std::shared_ptr<const Tiling> plan_tiling(const SweepInput& input);

/// The outer ideals whose inner picks run together.
constexpr int batch_size = 2 * lanes;

/// A level of the outer lattice, and where each of its ideals keeps its row of cells.
struct TiledLevel {
  struct Batch {
    std::size_t offset;
    CellSpan cells;  ///< Each of its rows holds these, and the rows follow one another.
  };

  TiledLevel() = default;
  TiledLevel(const Tiling& tiling, Level ideals);

  std::size_t size() const { return level.size(); }
  CellSpan cells(std::size_t ideal) const { return batches[ideal / batch_size].cells; }
  /// Cell c of the row lies at this plus c.
  std::ptrdiff_t origin(std::size_t ideal) const {
    const Batch& batch = batches[ideal / batch_size];
    return static_cast<std::ptrdiff_t>(batch.offset + ideal % batch_size * batch.cells.count()) -
           batch.cells.first;
  }
  double index_bytes() const {
    return static_cast<double>(level.sets.size() * sizeof(Word) + level.arrivals.all.size() * sizeof(Pick) +
                               2 * size() * sizeof(std::uint32_t) + batches.size() * sizeof(Batch));
  }

  Level level;
  std::vector<Batch> batches;
  std::size_t cell_count = 0;
};

}  // namespace mallownet

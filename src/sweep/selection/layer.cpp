#include "sweep/selection/layer.hpp"

#include <algorithm>
#include <utility>

namespace mallownet {

Layer::Layer(const Tiling& tiling, Level ideals) : level(std::move(ideals)) {
  const Lattice& outer = tiling.outer;
  const auto cells_of = [&](int bit) { return tiling.tile.cells_of[outer.item(bit)]; };
  const CellSpan all{0, tiling.tile.width()};
  for (std::size_t begin = 0; begin < size(); begin += batch_size) {
    const std::size_t end = std::min(begin + batch_size, size());
    CellSpan needed{all.end, 0};
    for (std::size_t i = begin; i < end && needed.count() < all.count(); ++i) {
      CellSpan row = all;
      for (const Pick& pick : level.arrivals.at(i)) row.first = std::max(row.first, cells_of(pick.bit).first);
      outer.sets().for_each(level.addable(i),
                            [&](int bit) { row.end = std::min(row.end, cells_of(bit).end); });
      needed = needed.joined(row);
    }
    batches.push_back({cell_count, needed});
    cell_count += (end - begin) * needed.count();
  }
}

double Layer::index_bytes() const {
  return static_cast<double>(level.sets.size() * sizeof(Word) + level.arrivals.all.size() * sizeof(Pick) +
                             2 * size() * sizeof(std::uint32_t) + batches.size() * sizeof(Batch));
}

}  // namespace mallownet

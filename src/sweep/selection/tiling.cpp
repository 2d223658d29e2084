#include "sweep/selection/tiling.hpp"

#include <algorithm>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {

Tile::Tile(const Lattice& whole, const std::vector<bool>& is_inner) : lattice(whole.restricted_to(is_inner)) {
  const SetOps ops = lattice.sets();
  const std::vector<Level> levels = lattice.all_levels();
  const auto add_cell = [](Picks& to, std::span<const Pick> picks, std::uint32_t first_cell) {
    for (const Pick& pick : picks) to.all.push_back({first_cell + pick.other, pick.bit});
    to.starts.push_back(static_cast<std::uint32_t>(to.all.size()));
  };
  std::vector<int> starts{0};
  for (int level = 0; level <= lattice.size(); ++level) {
    const Level& here = levels[level];
    const Picks leaving = here.departures(level < lattice.size() ? levels[level + 1] : Level());
    starts.push_back(size() + int_size(here));
    for (std::size_t i = 0; i < here.size(); ++i) {
      sets.insert(sets.end(), here.picked(i), here.addable(i));
      level_of.push_back(level);
      add_cell(arrivals, here.arrivals.at(i), starts[std::max(level - 1, 0)]);
      add_cell(departures, leaving.at(i), starts.back());
    }
  }
  for (Picks* picks : {&arrivals, &departures}) picks->starts.resize(width() + 1, picks->starts.back());
  for (Item item = 0; item < whole.size(); ++item) {
    const int end = starts[lattice.size() + 1 - ops.count(lattice.losers(item))];
    cells_of.push_back({starts[ops.count(lattice.winners(item))] / lanes * lanes, padded(end)});
  }
}

Tiling split_lattice(const Lattice& whole, const std::vector<bool>& is_inner) {
  std::vector<bool> is_outer = is_inner;
  is_outer.flip();
  return {whole.restricted_to(is_outer), Tile(whole, is_inner), whole.chained_twins()};
}

TiledLevel::TiledLevel(const Tiling& tiling, Level ideals) : level(std::move(ideals)) {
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

}  // namespace mallownet

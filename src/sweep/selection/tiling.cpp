#include "sweep/selection/tiling.hpp"

namespace mallownet {

Tile::Tile(const Lattice& whole, const std::vector<bool>& is_inner) : lattice(whole.restricted_to(is_inner)) {
  const SetOps ops = lattice.sets();
  const std::vector<Level> levels = lattice.all_levels();
  const auto append = [](Picks& to, std::span<const Pick> picks, std::uint32_t first_cell) {
    for (const Pick& pick : picks) to.all.push_back({first_cell + pick.other, pick.bit});
    to.starts.push_back(static_cast<std::uint32_t>(to.all.size()));
  };
  std::vector<int> starts{0};
  for (int level = 0; level <= lattice.size(); ++level) {
    const Level& here = levels[level];
    const Picks leaving = here.departures(level < lattice.size() ? levels[level + 1] : Level());
    starts.push_back(size() + static_cast<int>(here.size()));
    for (std::size_t i = 0; i < here.size(); ++i) {
      sets.insert(sets.end(), here.picked(i), here.addable(i));
      level_of.push_back(level);
      append(arrivals, here.arrivals.at(i), starts[std::max(level - 1, 0)]);
      append(departures, leaving.at(i), starts.back());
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

}  // namespace mallownet

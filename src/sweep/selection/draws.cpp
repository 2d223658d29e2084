#include <tsl/robin_map.h>

#include <tuple>
#include <utility>

#include "ranking/assembly.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"

// A draw walks back from the full set, and picks each last item by its weight; the mode takes the heaviest.
namespace mallownet {
namespace {

// An ideal: a cell in the row of one outer ideal.
struct Position {
  int level;
  std::size_t ideal;
  int cell;
};

// Calls visit(item, the ideal without it, the weight that arrives that way).
template <class S, class Visit>
void for_each_arrival(const LatticeSweep<S>& sweep, const Position& here, const Visit& visit) {
  const TileWeights<S>& weights = sweep.weights();
  const Tile& tile = weights.tiling.tile;
  const Level& level = sweep.layer(here.level).level;
  const auto offer = [&](Item item, const Position& from, S weight) {
    const TiledLevel& layer = sweep.layer(from.level);
    if (const CellSpan cells = layer.cells(from.ideal); from.cell >= cells.first && from.cell < cells.end)
      visit(item, from,
            sweep.values(from.level)[layer.origin(from.ideal) + from.cell] * weight *
                weights.outer.if_unblocked(item, level.picked(here.ideal)));
  };
  for (const auto [other, bit] : level.arrivals.at(here.ideal))
    offer(weights.tiling.outer.item(bit), {here.level - 1, other, here.cell}, weights.row(bit)[here.cell]);
  for (std::size_t p = tile.arrivals.starts[here.cell]; p < tile.arrivals.starts[here.cell + 1]; ++p) {
    const auto [other, bit] = tile.arrivals.all[p];
    offer(tile.lattice.item(bit), {here.level, here.ideal, static_cast<int>(other)}, weights.arriving[p]);
  }
}

// The ways into the ideals of one size. Many draws pass through the same few, so each is listed once.
template <class S>
class WaysIn {
 public:
  explicit WaysIn(const LatticeSweep<S>& sweep) : sweep_(sweep) {}

  /// Takes `here` one pick back, and returns that item.
  Item step_back(Position& here, Random& random) {
    const std::uint64_t key = here.ideal * sweep_.weights().tiling.tile.size() + here.cell;
    const auto [entry, is_new] = numbers_.try_emplace(key, starts_.size() - 1);
    if (is_new) list(here);
    const std::size_t first = starts_[entry->second];
    const auto totals = std::span(totals_).subspan(first, starts_[entry->second + 1] - first);
    const auto& [item, from] = ways_[first + pick<S>(totals, random)];
    here = from;
    return item;
  }

  void clear() { numbers_.clear(), ways_.clear(), totals_.clear(), starts_.resize(1); }

 private:
  void list(const Position& here) {
    S total{};
    for_each_arrival(sweep_, here, [&](Item item, const Position& from, S weight) {
      ways_.emplace_back(item, from);
      totals_.push_back(total += weight);
    });
    starts_.push_back(ways_.size());
  }

  const LatticeSweep<S>& sweep_;
  tsl::robin_pg_map<std::uint64_t, std::size_t> numbers_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::pair<Item, Position>> ways_;
  std::vector<S> totals_;
};

template <class S>
std::vector<Ranking> trace(const Attempt<S>& attempt, const Tiling& tiling, const DrawRequest& request) {
  const Model& model = attempt.model;
  LatticeSweep sweep(attempt, tiling);
  sweep.log_probability(sweep.keep_all());  // It checks the range.
  std::vector<Ranking> rankings(request.count);
  for_each_share(request.count, request.seed, [&](std::size_t begin, std::size_t end, Random& random) {
    WaysIn<S> ways(sweep);
    std::vector positions(end - begin, Position{tiling.outer.size(), 0, tiling.tile.size() - 1});
    for (std::size_t draw = begin; draw < end; ++draw) rankings[draw].resize(model.size());
    vectorised([&] {
      for (int rank = model.size() - 1; rank >= 0; --rank, ways.clear())
        for (std::size_t draw = begin; draw < end; ++draw)
          rankings[draw][rank] = ways.step_back(positions[draw - begin], random);
    });
    attempt.budget.advance((end - begin) * model.size() * costs::selection_step_back);
  });
  Assembly assembly(std::move(rankings));
  for (const Interval& twins : tiling.twins) assembly.redraw(model, twins.first, twins.last, request);
  return std::move(assembly).finish();
}

}  // namespace

Job<std::vector<Ranking>> selection_draws(const SweepInput& input, const DrawRequest& request) {
  const auto tiling = plan_tiling(input);
  if (!tiling) return {};
  const double passes = request.likeliest ? costs::passes_for_best : costs::passes_to_keep;
  const Cost cost{
      passes * tiling->pass.seconds + request.count * input.model.size() * costs::selection_step_back,
      tiling->pass.memory_bytes + tiling->kept_bytes};
  return draws_in_range(input, request, price_of(tiling, cost),
                        [tiling, request](const auto& attempt) { return trace(attempt, *tiling, request); });
}

}  // namespace mallownet

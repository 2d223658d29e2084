#include <optional>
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
    const Layer& layer = sweep.layer(from.level);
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

template <class S>
std::optional<std::vector<Ranking>> trace(LatticeSweep<S>& sweep, const Model& model,
                                          const DrawRequest& request, const Budget& budget) {
  if (!sweep.is_safe(sweep.keep_all())) return std::nullopt;
  const Tiling& tiling = sweep.weights().tiling;
  std::vector<Ranking> rankings(request.count);
  for_each_share(request.count, request.seed, [&](std::size_t begin, std::size_t end, Random& random) {
    std::vector<std::pair<Item, Position>> ways;
    std::vector<S> totals;
    for (std::size_t draw = begin; draw < end; ++draw) {
      rankings[draw].resize(model.size());
      Position here{tiling.outer.size(), 0, tiling.tile.size() - 1};
      for (int rank = model.size() - 1; rank >= 0; --rank) {
        ways.clear();
        totals.clear();
        S total{};
        for_each_arrival(sweep, here, [&](Item item, const Position& from, S weight) {
          ways.emplace_back(item, from);
          totals.push_back(total += weight);
        });
        std::tie(rankings[draw][rank], here) = ways[pick<S>(totals, random)];
      }
    }
    budget.advance((end - begin) * model.size() * costs::selection_step_back);
  });
  Assembly assembly(std::move(rankings));
  for (const Interval& twins : tiling.twins) assembly.redraw(model, twins.first, twins.last, request);
  return std::move(assembly).finish();
}

}  // namespace

Job<std::vector<Ranking>> selection_draws(const Model& model, const Relations& relations,
                                          const DrawRequest& request, const Cost& limit) {
  const auto tiling = plan_tiling(model, relations, limit);
  if (!tiling) return {};
  const double passes = request.likeliest ? costs::passes_for_best : costs::passes_to_keep;
  const Cost cost{passes * tiling->pass.seconds + request.count * model.size() * costs::selection_step_back,
                  tiling->pass.memory_bytes + tiling->kept_bytes};
  const auto draw = [request](auto& sweep, const Model& now, const Budget& budget) {
    return trace(sweep, now, request, budget);
  };
  if (!request.likeliest)
    return selection_job<std::vector<Ranking>>(model, relations, tiling, cost, limit, draw);
  const auto best = [tiling, draw](const Model& now, const Budget& budget) {
    LatticeSweep<Best> sweep(now, *tiling, budget);
    return draw(sweep, now, budget).value();
  };
  return {cost, best, tiling->plan_bytes()};
}

}  // namespace mallownet

#include <algorithm>

#include "ranking/assembly.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"

// A draw walks back from the full set, and picks each last item by its weight; the mode takes the heaviest.
namespace mallownet {
namespace {

constexpr double seconds_per_step_back = 150e-9;

template <class S, class Sets>
std::vector<Ranking> trace(const LatticeSweep<S, Sets>& sweep, const Lattice& lattice, Sets sets,
                           const DrawRequest& request, Meter& meter) {
  std::vector<Ranking> rankings(request.count);
  for_each_share(request.count, request.seed, [&](std::size_t begin, std::size_t end, Random& random) {
    std::vector<Word> picked(sets.words());
    std::vector<std::pair<int, std::size_t>> ways;  // An item's bit, and the ideal without it.
    std::vector<S> totals;
    for (std::size_t draw = begin; draw < end; ++draw) {
      rankings[draw].resize(lattice.size());
      std::size_t index = sweep.values().size() - 1;
      for (int rank = lattice.size() - 1; rank >= 0; --rank) {
        const Ideal here = sweep.ideal(index);
        std::copy_n(here.picked, sets.words(), picked.begin());
        ways.clear();
        totals.clear();
        S total{};
        sets.for_each(here.removable, [&](int bit) {
          sets.flip(picked.data(), bit);
          const auto is_before = [&](std::size_t other) {
            return sets.less(sweep.ideal(other).picked, picked.data());
          };
          ways.emplace_back(bit, first_not(ways.empty() ? index : ways.back().second, is_before));
          totals.push_back(total += sweep.values()[ways.back().second] * sweep.weight(bit, picked.data()));
          sets.flip(picked.data(), bit);
        });
        const auto [bit, before] = ways[pick<S>(totals, random)];
        rankings[draw][rank] = lattice.item(bit);
        index = before;
      }
    }
    meter.advance((end - begin) * lattice.size() * seconds_per_step_back);
  });
  return rankings;
}

template <class Sets>
std::vector<Ranking> draw(const Model& model, const PricedLattice& priced, Sets sets,
                          const DrawRequest& request, Meter& meter) {
  const auto trace_with = [&]<class S>(S) {
    LatticeSweep<S, Sets> sweep(model, priced, sets, meter);
    return sweep.is_safe(sweep.keep_all()) ? trace(sweep, priced.lattice, sets, request, meter)
                                           : std::vector<Ranking>();
  };
  if (request.likeliest) return trace_with(Best{});
  std::vector<Ranking> rankings = trace_with(0.0);
  return rankings.empty() ? trace_with(Wide{}) : std::move(rankings);
}

}  // namespace

Job<std::vector<Ranking>> selection_draws(const Model& model, const Relations& relations,
                                          const DrawRequest& request, const Cost& limit) {
  const auto priced = price_lattice(model, relations, limit);
  if (!priced) return {};
  const Cost cost{2 * priced->pass.seconds + request.count * model.size() * seconds_per_step_back,
                  priced->pass.memory_bytes + priced->kept_bytes};
  return {cost, [&model, priced, request](Meter& meter) {
            Assembly assembly(with_set_ops(
                priced->lattice, [&](auto sets) { return draw(model, *priced, sets, request, meter); }));
            for (const Interval& twins : priced->lattice.chained_twins())
              assembly.redraw(model, twins.first, twins.last, request);
            return std::move(assembly).finish();
          }};
}

}  // namespace mallownet

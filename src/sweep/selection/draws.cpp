#include <algorithm>
#include <optional>

#include "ranking/assembly.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// A draw walks back from the full set, and picks each last item by its weight; the mode takes the heaviest.
namespace mallownet {
namespace {

template <class S, class Sets>
std::optional<std::vector<Ranking>> trace(LatticeSweep<S, Sets> sweep, const DrawRequest& request,
                                          const Budget& budget) {
  if (!sweep.is_safe(sweep.keep_all())) return std::nullopt;
  const Lattice& lattice = sweep.lattice();
  const Sets sets = sweep.sets();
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
    budget.advance((end - begin) * lattice.size() * costs::selection_step_back);
  });
  return rankings;
}

}  // namespace

Job<std::vector<Ranking>> selection_draws(const Model& model, const Relations& relations,
                                          const DrawRequest& request, const Cost& limit) {
  const auto priced = price_lattice(model, relations, limit);
  if (!priced) return {};
  const Cost cost{costs::passes_to_keep * priced->pass.seconds +
                      request.count * model.size() * costs::selection_step_back,
                  priced->pass.memory_bytes + priced->kept_bytes};
  const auto run = [priced, request](const Model& now, const Budget& budget) {
    const auto draw = [&]<class S>(S) {
      return with_sweep<S>(now, *priced, budget,
                           [&](auto sweep) { return trace(std::move(sweep), request, budget); });
    };
    Assembly assembly(request.likeliest ? *draw(Best{}) : in_doubles_or_wide(draw));
    for (const Interval& twins : priced->lattice.chained_twins())
      assembly.redraw(now, twins.first, twins.last, request);
    return std::move(assembly).finish();
  };
  return {cost, run, priced->plan_bytes()};
}

}  // namespace mallownet

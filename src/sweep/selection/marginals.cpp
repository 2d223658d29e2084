#include <optional>

#include "ranking/groups.hpp"
#include "ranking/marginal_tables.hpp"
#include "sweep/selection/lattice_sweep.hpp"
#include "sweep/selection/selection.hpp"
#include "work/costs.hpp"

// Forward times backward gives the probability of each pick. The item then has the next rank, and beats all
// that are still unpicked.
namespace mallownet {
namespace {

template <class S, class Sets>
std::optional<Marginals> join_passes(LatticeSweep<S, Sets> sweep, const Model& model,
                                     const PricedLattice& priced, bool pairwise, const Budget& budget) {
  const Sets sets = sweep.sets();
  const S total = sweep.keep_all();
  if (!sweep.is_safe(total)) return std::nullopt;

  constexpr int lanes = 4;
  const int size = model.size();
  const int columns = pairwise ? (size + lanes - 1) / lanes * lanes : 0;
  Matrix rank(size, size);  // Both by bit.
  Matrix wins(size, columns);
  EdgeQueues<S> queues(size, budget);
  std::vector<double> unpicked(columns);
  vectorised([&] {
    for (std::size_t index = sweep.values().size(); index-- > 0;) {
      const Ideal ideal = sweep.ideal(index);
      int picked = 0;
      for (int w = 0; w < sets.words(); ++w) picked += std::popcount(ideal.picked[w]);
      for (int bit = 0; bit < columns; ++bit) unpicked[bit] = sets.has(ideal.picked, bit) ? 0 : 1;
      const S share = sweep.values()[index] / total;
      S onwards = picked == size ? S(1) : S{};
      sets.for_each(ideal.addable, [&](int bit) {
        const S way = queues.pop(bit) * sweep.weight(bit, ideal.picked);
        onwards += way;
        const auto probability = static_cast<double>(share * way);
        rank[bit][picked] += probability;
        double* __restrict row = wins[bit].data();
        for (int from = 0; from < columns; from += lanes)
          for (int lane = 0; lane < lanes; ++lane) row[from + lane] += probability * unpicked[from + lane];
      });
      sets.for_each(ideal.removable, [&](int bit) { queues.push(bit, onwards); });
      if (constexpr std::size_t report_every = 1 << 18; index % report_every == report_every - 1)
        budget.advance(costs::passes_to_join * report_every * priced.seconds_per_ideal);
    }
  });

  Marginals result = blank_marginals(model, {all_items(size), true, pairwise});
  for (Item a = 0; a < size; ++a) {
    std::ranges::copy(rank[priced.lattice.bit(a)], result.rank[a].begin());
    for (Item b = 0; b < result.pairwise.columns(); ++b)
      if (b != a) result.pairwise[a][b] = wins[priced.lattice.bit(a)][priced.lattice.bit(b)];
  }
  return result;
}

}  // namespace

Job<Marginals> selection_marginals(const Model& model, const Relations& relations, const MarginalQuery& query,
                                   const Cost& limit) {
  const auto priced = price_lattice(model, relations, limit);
  if (!priced) return {};
  const Cost cost{
      priced->pass.seconds *
          (costs::passes_to_join + (query.pairwise ? model.size() * costs::passes_per_rival : 0)),
      priced->pass.memory_bytes + priced->kept_bytes + 4.0 * model.size() * model.size() * sizeof(double)};
  const auto run = [priced, query](const Model& now, const Budget& budget) {
    const auto join = [&](auto sweep) {
      return join_passes(std::move(sweep), now, *priced, query.pairwise, budget);
    };
    Marginals result =
        in_doubles_or_wide([&]<class S>(S) { return with_sweep<S>(now, *priced, budget, join); });
    for (const Interval& twins : priced->lattice.chained_twins()) {
      const Group members = items_between(twins.first, twins.last);
      const Group all = items_between(0, twins.last - twins.first);
      spread(result, members,
             graded_marginals(now.restricted_to(members), {all}, {all, true, query.pairwise}));
    }
    return selected(std::move(result), query);
  };
  return {cost, run, priced->plan_bytes()};
}

}  // namespace mallownet

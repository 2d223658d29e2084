#include <algorithm>
#include <utility>

#include "plan/pieces.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "query/thinned.hpp"
#include "ranking/groups.hpp"
#include "ranking/marginal_tables.hpp"
#include "support/sequences.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

// Each piece gives the marginals of its items among themselves. The closed form of its parent then turns
// those into marginals among all the parent's items.
namespace mallownet {
namespace {

// The sweeps leave rounding errors in the pairs that the evidence settles.
void settle_pairs(Marginals& marginals, const Relations& relations) {
  for (int a = 0; a < marginals.pairwise.rows(); ++a)
    for (int b = 0; b < marginals.pairwise.rows(); ++b)
      if (relations.beats(marginals.items[a], marginals.items[b]))
        marginals.pairwise[a][b] = 1, marginals.pairwise[b][a] = 0;
}

Job<Marginals> sweep_job(const Piece& piece, const MarginalQuery& query, const Cost& limit) {
  const auto relations = std::make_shared<Relations>(piece.evidence);
  Job<Marginals> job =
      quickest<Marginals>({piece.model, *relations, limit},
                          {[&](const SweepInput& input) { return selection_marginals(input, query); },
                           [&](const SweepInput& input) { return insertion_marginals(input, query); }},
                          costs::plans_for_marginals);
  job.run = [relations, run = std::move(job.run)](const Model& now, const Budget& budget) {
    Marginals result = run(now, budget);
    settle_pairs(result, *relations);
    return result;
  };
  return job;
}

class MarginalsPlan : public Piecewise<Marginals> {
 public:
  MarginalsPlan(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                const Resources& resources)
      : Piecewise(model, evidence, Nesting::forbidden), queries_(pieces.size()) {
    queries_[0] = with_items_listed(query, model.size());
    double bytes = 0;
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      if (p > 0) hand_down(p);
      const double rows = queries_[p].items.size();
      bytes +=
          2 * rows * (queries_[p].rank * pieces[p].model.size() + query.pairwise * rows) * sizeof(double);
    }
    plan(resources, bytes, [&](std::size_t p, const Cost& limit) -> Job<Marginals> {
      const MarginalQuery& own = queries_[p];
      if (!own.items.empty() && pieces[p].needs_sweep()) return sweep_job(pieces[p], own, limit);
      return {{.seconds = costs::marginal_term * own.items.size() * std::pow(pieces[p].model.size(), 2)}};
    });
  }

  Marginals answer(const QueryRun& given) const {
    std::vector<std::vector<SolvedPiece>> children(pieces.size());
    for (std::size_t p = pieces.size() - 1;; --p) {
      if (queries_[p].items.empty()) continue;
      const Piece& piece = pieces[p];
      Marginals own = piece.needs_sweep()
                          ? run(p, given)
                          : graded_marginals(piece.model.with_thetas(given.thetas), piece.grades, queries_[p],
                                             std::move(children[p]));
      if (p == 0) return own;
      if (!piece.needs_sweep()) given.budget.advance(jobs[p].cost.seconds);
      children[piece.parent].push_back({piece.in_parent, std::move(own)});
    }
  }

 private:
  // An item's rank in its piece also says how it fares against the items outside, unless grades part them.
  void hand_down(std::size_t p) {
    const Piece& piece = pieces[p];
    const MarginalQuery& outer = queries_[piece.parent];
    MarginalQuery& own = queries_[p];
    for (Item item = 0; item < piece.model.size(); ++item)
      if (std::ranges::binary_search(outer.items, piece.in_parent[item])) own.items.push_back(item);
    own.rank =
        outer.rank || (pieces[piece.parent].grades.size() == 1 && own.items.size() < outer.items.size());
    own.pairwise = outer.pairwise;
  }

  std::vector<MarginalQuery> queries_;  // By piece. Here no items means none.
};

}  // namespace

Prepared<Marginals> prepare_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& query, const Resources& resources) {
  if (model.is_mixture()) return mixed::marginals(model, evidence, query, resources);
  const auto prepare = [query](const Model& own, const PartialOrder& kept, const Resources& limits) {
    const auto plan = std::make_shared<const MarginalsPlan>(own, kept, query, limits);
    return Prepared<Marginals>(own, plan->cost, plan->plan_bytes,
                               std::bind_front(&MarginalsPlan::answer, plan), limits);
  };
  return prepare_thinned<Marginals>(model, evidence, resources, prepare);
}

Marginals marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                    const Resources& resources) {
  return prepare_marginals(model.tied(), evidence, query, resources).run(resources);
}

}  // namespace mallownet

#include <algorithm>
#include <utility>

#include "plan/pieces.hpp"
#include "query/mixture.hpp"
#include "query/piecewise.hpp"
#include "ranking/groups.hpp"
#include "ranking/marginal_tables.hpp"
#include "support/sequences.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

// Each piece answers for its own items, and its parent's closed form places those among the rest.
namespace mallownet {
namespace {

// The sweeps leave rounding errors in the pairs that the evidence settles.
void settle_pairs(Marginals& marginals, const Relations& relations) {
  for (int a = 0; a < marginals.pairwise.rows(); ++a)
    for (int b = 0; b < marginals.pairwise.rows(); ++b) {
      const int winner = relations.index[marginals.items[a]];
      const int loser = relations.index[marginals.items[b]];
      if (winner >= 0 && loser >= 0 && relations.losers[winner].all[loser])
        marginals.pairwise[a][b] = 1, marginals.pairwise[b][a] = 0;
    }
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

// The rest of a ranking sees a piece's items as interchangeable. So "the item that comes j-th in the piece"
// ranks as the piece's j-th item would if the piece kept its reference order: as under q = 0 within it. This
// is that model. `place` gives each item's number there, which differs only where pieces are not intervals.
struct RigidModel {
  Model model;
  std::vector<Item> place;
};

RigidModel with_rigid_pieces(const Model& model, const std::vector<Group>& pieces) {
  const std::vector<int> piece_of = group_of_each(model.size(), pieces);
  Group leaders;
  std::vector<Item> starts{0};
  std::vector<Item> place(model.size());
  for (Item item = 0; item < model.size(); ++item) {
    const Group alone{item};
    const Group& unit = piece_of[item] < 0 ? alone : pieces[piece_of[item]];
    if (unit.front() != item) continue;
    leaders.push_back(item);
    starts.push_back(starts.back());
    for (const Item member : unit) place[member] = starts.back()++;
  }
  const Model outer = model.restricted_to(leaders);
  std::vector<Model::Node> nodes;
  for (int unit = 0; unit < outer.size(); ++unit) {
    for (Item item = starts[unit]; item + 1 < starts[unit + 1]; ++item)
      nodes.push_back({item, starts[unit + 1] - 1, Model::never_inverted});
    if (unit + 1 < outer.size())
      nodes.push_back(
          {starts[outer.node(unit).first], starts[outer.node(unit).last + 1] - 1, outer.node(unit).theta});
  }
  return {Model::tree(std::move(nodes)), std::move(place)};
}

Marginals order_statistics(const Model& model, const std::vector<Group>& pieces, const MarginalQuery& query) {
  const RigidModel rigid = with_rigid_pieces(model, pieces);
  const Group places = looked_up(rigid.place, query.items);
  Group ascending = places;
  std::ranges::sort(ascending);
  Marginals result = selected(
      graded_marginals(rigid.model, {all_items(model.size())}, {ascending, query.rank, query.pairwise}),
      {places, query.rank, query.pairwise});
  result.items = query.items;
  return result;
}

// What is wanted of one piece.
struct Demand {
  MarginalQuery asked;
  MarginalQuery computed;  // This adds every item of the children that are asked about.
  std::vector<std::size_t> children;
};

class MarginalsPlan : public Piecewise<Marginals> {
 public:
  MarginalsPlan(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                const Resources& resources)
      : Piecewise(model, evidence, Nesting::forbidden), demands_(pieces.size()) {
    demands_[0].asked = demands_[0].computed = with_items_listed(query, model.size());
    for (std::size_t p = 1; p < pieces.size(); ++p) hand_down(p);
    double bytes = 0;
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      if (demands_[p].asked.items.empty()) continue;
      MarginalQuery& computed = demands_[p].computed;
      computed = with_items_listed(computed, pieces[p].model.size());
      const double rows = computed.items.size();
      bytes += 2 * rows * (computed.rank * pieces[p].model.size() + query.pairwise * rows) * sizeof(double);
    }
    plan(resources, bytes, [&](std::size_t p, const Cost& limit) -> Job<Marginals> {
      const MarginalQuery& computed = demands_[p].computed;
      if (!computed.items.empty() && pieces[p].needs_sweep()) return sweep_job(pieces[p], computed, limit);
      return {
          {.seconds = costs::marginal_term * computed.items.size() * std::pow(pieces[p].model.size(), 2)}};
    });
  }

  Marginals answer(std::span<const double> thetas, double noise, const Budget& budget) const {
    std::vector<Marginals> answers(pieces.size());
    for (std::size_t p = pieces.size(); p-- > 0;) {
      if (demands_[p].asked.items.empty()) continue;
      answers[p] = pieces[p].needs_sweep() ? run(p, thetas, noise, budget)
                                           : closed_form(p, pieces[p].model.with_thetas(thetas), answers);
      if (!pieces[p].needs_sweep()) budget.advance(jobs[p].cost.seconds);
    }
    return std::move(answers[0]);
  }

 private:
  void hand_down(std::size_t p) {
    const Piece& piece = pieces[p];
    Demand& parent = demands_[piece.parent];
    MarginalQuery& asked = demands_[p].asked;
    for (Item item = 0; item < piece.model.size(); ++item)
      if (std::ranges::binary_search(parent.asked.items, piece.in_parent[item])) asked.items.push_back(item);
    if (asked.items.empty()) return;
    const bool is_grade = pieces[piece.parent].grades.size() > 1;
    asked.rank = parent.asked.rank || !is_grade;
    asked.pairwise = parent.asked.pairwise;
    demands_[p].computed = asked;
    parent.children.push_back(p);
    if (!is_grade) append(parent.computed.items, piece.in_parent);
  }

  // It uses up the children's answers.
  Marginals closed_form(std::size_t p, const Model& model, std::vector<Marginals>& answers) const {
    const Chain& grades = pieces[p].grades;
    const Demand& demand = demands_[p];
    if (grades.size() > 1 || demand.children.empty()) {
      Marginals result = graded_marginals(model, grades, demand.asked);
      int first_rank = 0;
      auto grade = grades.begin();
      for (const std::size_t child : demand.children) {
        for (; *grade != pieces[child].in_parent; ++grade) first_rank += static_cast<int>(grade->size());
        overwrite_grade(result, *grade, first_rank, std::exchange(answers[child], {}));
      }
      return result;
    }
    const auto children =
        transformed(demand.children, [&](std::size_t child) { return pieces[child].in_parent; });
    Marginals result = order_statistics(model, children, demand.computed);
    for (const std::size_t child : demand.children)
      spread(result, pieces[child].in_parent, std::exchange(answers[child], {}));
    return selected(std::move(result), demand.asked);
  }

  std::vector<Demand> demands_;
};

}  // namespace

Prepared<Marginals> prepare_marginals(const Model& model, const PartialOrder& evidence,
                                      const MarginalQuery& query, const Resources& resources) {
  if (model.is_mixture()) return mixed::marginals(model, evidence, query, resources);
  const auto plan = std::make_shared<const MarginalsPlan>(model, evidence, query, resources);
  return {model, plan->cost, plan->plan_bytes, std::bind_front(&MarginalsPlan::answer, plan), resources};
}

Marginals marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                    const Resources& resources) {
  return prepare_marginals(model.tied(), evidence, query, resources).run(resources);
}

}  // namespace mallownet

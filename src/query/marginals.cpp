#include <algorithm>
#include <utility>

#include "plan/pieces.hpp"
#include "query/tree_marginals.hpp"
#include "ranking/groups.hpp"
#include "ranking/marginal_tables.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"
#include "work/choice.hpp"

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
  const Model& model = piece.model;
  const auto relations = std::make_shared<Relations>(piece.evidence);
  Job<Marginals> job = quickest<Marginals>(
      limit,
      {[&](const Cost& left) { return selection_marginals(model, *relations, query, left); },
       [&](const Cost& left) {
         Job<Marginals> shared = insertion_marginals(model, *relations, query, left);
         return shared.run || std::isfinite(shared.cost.seconds)
                    ? shared
                    : marginals_by_repeated_sweeps(model, piece.evidence, query, left);
       }},
      *relations);
  return {job.cost, [relations, run = std::move(job.run)](Meter& meter) {
            Marginals result = run(meter);
            settle_pairs(result, *relations);
            return result;
          }};
}

// The model with each block as a subtree that never inverts, so that its j-th item is the one that comes
// j-th. `place` gives each item's number there, which differs only where blocks are not intervals.
struct RigidModel {
  Model model;
  std::vector<Item> place;
};

RigidModel with_rigid_blocks(const Model& model, const std::vector<Group>& blocks) {
  constexpr double never = 1000;  // exp(-never) is 0.
  const std::vector<int> block_of = group_of_each(model.size(), blocks);
  Group leaders;
  std::vector<Item> starts{0};
  std::vector<Item> place(model.size());
  for (Item item = 0; item < model.size(); ++item) {
    const Group alone{item};
    const Group& unit = block_of[item] < 0 ? alone : blocks[block_of[item]];
    if (unit.front() != item) continue;
    leaders.push_back(item);
    starts.push_back(starts.back());
    for (const Item member : unit) place[member] = starts.back()++;
  }
  const Model outer = model.restricted_to(leaders);
  std::vector<Model::Node> nodes;
  for (int unit = 0; unit < outer.size(); ++unit) {
    for (Item item = starts[unit]; item + 1 < starts[unit + 1]; ++item)
      nodes.push_back({item, starts[unit + 1] - 1, never});
    if (unit + 1 < outer.size())
      nodes.push_back(
          {starts[outer.node(unit).first], starts[outer.node(unit).last + 1] - 1, outer.node(unit).theta});
  }
  return {Model::tree(std::move(nodes)), std::move(place)};
}

Marginals order_statistics(const Model& model, const std::vector<Group>& blocks, const MarginalQuery& query) {
  const RigidModel rigid = with_rigid_blocks(model, blocks);
  Group places;
  for (const Item item : query.items) places.push_back(rigid.place[item]);
  Group ascending = places;
  std::ranges::sort(ascending);
  Marginals result = selected(graded_marginals(rigid.model, {items_between(0, model.size() - 1)},
                                               {ascending, query.rank, query.pairwise}),
                              {places, query.rank, query.pairwise});
  result.items = query.items;
  return result;
}

class MarginalsPlan {
 public:
  MarginalsPlan(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                const Resources& resources)
      : pieces_(split_into_pieces(model, evidence, Nesting::forbidden)), parts_(pieces_.size()) {
    parts_[0].asked = parts_[0].computed = with_items_listed(query, model.size());
    for (std::size_t p = 1; p < pieces_.size(); ++p) hand_down(p);

    double bytes = 0;
    for (std::size_t p = 0; p < pieces_.size(); ++p) {
      if (parts_[p].asked.items.empty()) continue;
      parts_[p].computed = with_items_listed(parts_[p].computed, pieces_[p].model.size());
      const double rows = parts_[p].computed.items.size();
      bytes += 2 * rows * (parts_[p].computed.rank * pieces_[p].model.size() + query.pairwise * rows) *
               sizeof(double);
    }
    work_ = plan_jobs<Marginals>(pieces_.size(), resources, bytes,
                                 [&](std::size_t p, const Cost& limit) { return job_for(p, limit); });
  }

  const Cost& cost() const { return work_.cost; }

  Marginals run(Meter& meter) {
    for (std::size_t p = pieces_.size(); p-- > 0;)
      if (!parts_[p].asked.items.empty()) parts_[p].answer = work_.jobs[p].run(meter);
    return std::move(parts_[0].answer);
  }

 private:
  struct Part {
    MarginalQuery asked;
    MarginalQuery computed;  // With every item of the blocks that are asked about.
    std::vector<std::size_t> children;
    Marginals answer;
  };

  void hand_down(std::size_t p) {
    const Piece& piece = pieces_[p];
    Part& parent = parts_[piece.parent];
    MarginalQuery& asked = parts_[p].asked;
    for (Item item = 0; item < piece.model.size(); ++item)
      if (std::ranges::binary_search(parent.asked.items, piece.in_parent[item])) asked.items.push_back(item);
    if (asked.items.empty()) return;
    const bool is_block = pieces_[piece.parent].grades.size() == 1;
    asked.rank = parent.asked.rank || is_block;
    asked.pairwise = parent.asked.pairwise;
    parts_[p].computed = asked;
    parent.children.push_back(p);
    if (is_block)
      parent.computed.items.insert(parent.computed.items.end(), piece.in_parent.begin(),
                                   piece.in_parent.end());
  }

  Job<Marginals> job_for(std::size_t p, const Cost& limit) {
    const MarginalQuery& query = parts_[p].computed;
    if (query.items.empty()) return {{}};
    if (pieces_[p].needs_sweep()) return sweep_job(pieces_[p], query, limit);
    const double size = pieces_[p].model.size();
    const double seconds = 0.3e-9 * query.items.size() * size * size;
    return {{seconds, 0}, [this, p, seconds](Meter& meter) {
              Marginals result = closed_form(p);
              meter.advance(seconds);
              return result;
            }};
  }

  Marginals closed_form(std::size_t p) {
    const Piece& piece = pieces_[p];
    const Part& part = parts_[p];
    if (piece.grades.size() > 1 || part.children.empty()) {
      Marginals result = graded_marginals(piece.model, piece.grades, part.asked);
      int first_rank = 0;
      auto grade = piece.grades.begin();
      for (const std::size_t child : part.children) {
        for (; *grade != pieces_[child].in_parent; ++grade) first_rank += static_cast<int>(grade->size());
        overwrite_grade(result, *grade, first_rank, std::exchange(parts_[child].answer, {}));
      }
      return result;
    }
    std::vector<Group> blocks;
    blocks.reserve(part.children.size());
    for (const std::size_t child : part.children) blocks.push_back(pieces_[child].in_parent);
    Marginals result = order_statistics(piece.model, blocks, part.computed);
    for (const std::size_t child : part.children)
      spread(result, pieces_[child].in_parent, std::exchange(parts_[child].answer, {}));
    return selected(std::move(result), part.asked);
  }

  std::vector<Piece> pieces_;
  std::vector<Part> parts_;
  Worklist<Marginals> work_;
};

}  // namespace

Cost marginals_cost(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                    const Resources& resources) {
  return MarginalsPlan(model, evidence, query, resources).cost();
}

Marginals marginals(const Model& model, const PartialOrder& evidence, const MarginalQuery& query,
                    const Resources& resources) {
  MarginalsPlan plan(model, evidence, query, resources);
  Meter meter(plan.cost(), resources);
  return plan.run(meter);
}

}  // namespace mallownet

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compile/encodings.hpp"
#include "compile/steps.hpp"
#include "mallownet/error.hpp"
#include "plan/pieces.hpp"
#include "ranking/groups.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

// A larger network would be terabytes of text, in millions of tables.
constexpr double most_entries_laid_out = 1e12;

// The limits on a table that are tried. Each is far below the last, and low enough to change the layout.
constexpr double first_table_limit = 3e7;
constexpr double last_table_limit = 100;
double next_table_limit(double limit, double largest_table) {
  return std::min(limit / 30, largest_table / 2);
}

class PlanCompiler {
 public:
  PlanCompiler(const QueriedPiece& piece, const Relations& relations, const Plan& plan, const Style& style,
               const LayoutRoom& room)
      : piece_(piece),
        relations_(relations),
        plan_(plan),
        builder_(room),
        context_{builder_, piece.model, style},
        pair_positions_(piece.options.pairs.size()) {}

  NetworkBuilder run() && {
    const ListState list = compile_branch(plan_.back());
    for (std::size_t p = 0; const auto& [item, rival] : piece_.options.pairs) {
      const Parents& positions = pair_positions_[p++];
      builder_.compiled.queries.push_back(builder_.add_comparison(item, rival, positions[0], positions[1]));
    }
    for (const Item item : ranked_items(piece_.options))
      builder_.add_rank_queries(piece_.options, item, *position_of(item, list), piece_.model.size());
    if (peak_width_ > 0) note_peak();
    return std::move(builder_);
  }

 private:
  // It recurses once for each merge within a merge. That stays shallow, since the list that tracks more
  // positions always continues its branch.
  ListState compile_branch(const Branch& branch) {
    const Style& style = context_.style;
    if (style.keeps_slots) builder_.compiled.placements.push_back({Placement::Kind::open});
    ListState list;

    for (auto step = branch.begin(); step != branch.end(); ++step) {
      piece_.budget.check();

      if (style.folds_steps && step + 1 != branch.end() && can_fold(step[0], step[1], list)) {
        list.positions = compile_folded(context_, step[0], step[1], list);
        ++step;

      } else if (step->kind == Step::Kind::insert) {
        list.positions = compile_insert(context_, *step, list);
      } else if (step->kind == Step::Kind::run) {
        list.positions = compile_run(context_, *step, list);
      } else {
        list.positions = compile_merge(context_, *step, list, compile_branch(plan_[step->branch]));
      }
      list.bounds = step->bounds;
      note_pairs(list);
      if (step->kind != Step::Kind::run) note_width(*step, list);
    }
    return list;
  }

  static const Quantity* position_of(Item item, const ListState& list) {
    const auto found = std::ranges::find(list.bounds, item, &Bound::item);
    return found == list.bounds.end() ? nullptr : &list.positions[found - list.bounds.begin()];
  }

  void note_pairs(const ListState& list) {
    for (std::size_t p = 0; p < pair_positions_.size(); ++p) {
      const auto [item, rival] = piece_.options.pairs[p];
      const Quantity* first = position_of(item, list);
      const Quantity* second = position_of(rival, list);
      if (pair_positions_[p].empty() && first && second) pair_positions_[p] = {*first, *second};
    }
  }

  void note_width(const Step& step, const ListState& list) {
    const int width = static_cast<int>(std::ranges::count(list.positions, false, &Quantity::is_constant));
    builder_.compiled.widths.push_back({step.first, width});
    if (width > peak_width_) peak_width_ = width, at_peak_ = step.list();
  }

  void note_peak() {
    const auto is_inside = [&](Item item) { return item >= at_peak_.first && item <= at_peak_.last; };
    std::vector<std::pair<Item, Item>> comparisons = relations_.hasse_diagram();
    for (const Report& report : relations_.reports) comparisons.emplace_back(report.winner, report.loser);
    for (const auto& [winner, loser] : comparisons)
      if (is_inside(winner) != is_inside(loser))
        builder_.compiled.peak_comparisons.emplace_back(winner, loser);
  }

  const QueriedPiece& piece_;
  const Relations& relations_;
  const Plan& plan_;
  NetworkBuilder builder_;
  StepContext context_;
  std::vector<Parents> pair_positions_;  // In the first list that holds both items.
  int peak_width_ = 0;
  Interval at_peak_{0, -1};
};

PlanOptions plan_options(const CompileOptions& options, bool reduced) {
  return {!options.full, reduced, ranked_items(options), options.pairs, most_members_named};
}

// Estimates the cells of a step. The clique in which a position shifts holds all the old positions and one
// new one. A run beside a single position is only one table, so it counts as free. A step past
// `hopeless_cells` outweighs all others, and costs in proportion to its entries.
double cost_of_step(const Frontier& frontier, int size, bool is_free) {
  if (frontier.tuples > hopeless_cells) return hopeless_cells * frontier.width * size * size;
  return frontier.width == 1 && is_free ? 0 : 2.0 * frontier.width * frontier.tuples * size;
}

// The memory that the relations and the steps of their plan leave. Under one theta there are few steps, since
// a run takes many items at once.
LayoutRoom beside_steps(const QueriedPiece& piece, const Relations& relations, const PlanOptions& options) {
  const double linked = relations.linked.size();
  const bool has_runs = options.runs && !relations.graded && piece.model.is_tied();
  const double steps = std::min<double>(piece.model.size(), has_runs ? 2 * linked + 1 : HUGE_VAL);
  return piece.room.holding(linked * linked / 2 + steps * layout_bytes::step);
}

// with_bounds, which takes its memory from `room`.
Plan bounded(Plan steps, const Relations& relations, const PlanOptions& options, Tracking tracking,
             const Budget& budget, LayoutRoom& room) {
  return with_bounds(std::move(steps), relations, options, tracking, [&, before = room](std::size_t bounds) {
    budget.check();
    room = before.holding(bounds * layout_bytes::bound);
  });
}

// One plan for each way of tracking that comes out differently.
std::vector<Plan> plans_for(const Plan& steps, const Relations& relations, const PlanOptions& options,
                            const Budget& budget, LayoutRoom& room) {
  std::vector<Plan> plans;
  std::set<std::vector<Item>> seen;
  for (const Tracking tracking : {Tracking::by_past, Tracking::by_future}) {
    if (tracking == Tracking::by_future && steps.size() > 1) continue;
    LayoutRoom with_plan = room;
    Plan plan = bounded(steps, relations, options, tracking, budget, with_plan);
    std::vector<Item> tracked;
    for (const Branch& branch : plan)
      for (const Step& step : branch)
        for (const Bound& bound : step.bounds) tracked.push_back(bound.item);
    std::ranges::sort(tracked);

    if (!seen.insert(std::move(tracked)).second) continue;
    plans.push_back(std::move(plan));
    room = with_plan;
  }
  return plans;
}

}  // namespace

// Tries each way of tracking under several styles, and keeps the cheapest network.
PieceNetwork lay_out_insertion(const QueriedPiece& piece, double cost_to_beat) {
  constexpr double error_of_schedule = 100;  // The factor by which its estimate of the cost may be too high.
  const Model& model = piece.model;
  // The t-th item with a report is inserted by a table of at least t entries.
  const double reported = items_named_by(PartialOrder(model.size(), {}, piece.evidence.reports())).size();
  require_cost(reported * reported / 2, cost_to_beat);
  const Relations relations(piece.evidence, queried_items(piece.options), piece.evidence.series());
  const PlanOptions options = plan_options(piece.options, true);
  LayoutRoom room = beside_steps(piece, relations, options);
  const Schedule steps = schedule(model, relations, options, cost_of_step);
  require_cost(steps.cost / error_of_schedule, cost_to_beat);
  if (const double entries = steps.cost / hopeless_cells; entries > most_entries_laid_out)
    throw LimitError(
        fmt::format("the insertion network would have over {} table entries, and none past {} is laid out",
                    show_count(entries), show_count(most_entries_laid_out)));

  std::optional<PieceNetwork> best;
  for (const Plan& plan : plans_for(steps.plan, relations, options, piece.budget, room)) {
    std::set<double> seen;
    const auto try_style = [&](double table_limit, bool counts_runs) {
      const Style style{
          .keeps_slots = piece.options.full,
          .largest_table = table_limit,
          .counts_runs = counts_runs,
          .lists_interleavings = counts_runs && !relations.reports.empty() && !piece.options.full};
      const LayoutRoom beside_best = room.holding(best ? best->builder.bytes() : 0);
      PieceNetwork found{PlanCompiler(piece, relations, plan, style, beside_best).run(), Encoding::insertion};
      const double largest = largest_table(found.builder.compiled.network);
      if (seen.insert(found.builder.entries()).second)
        keep_better(best, std::move(found), piece.options.max_entries);
      return largest;
    };
    if (!relations.linked.empty() && steps.cost < 1e3 * hopeless_cells)
      for (const bool counts_runs : {true, false})
        for (double limit = first_table_limit; limit > last_table_limit;)
          limit = next_table_limit(limit, try_style(limit, counts_runs));
    try_style(0, false);
  }
  return *std::move(best);
}

// The construction of Kenig and Kimelfeld is the same compiler with every reduction off.
PieceNetwork lay_out_as_published(const QueriedPiece& piece, double /*cost_to_beat*/) {
  const Relations relations(piece.evidence, queried_items(piece.options));
  const PlanOptions options = plan_options(piece.options, false);
  LayoutRoom room = beside_steps(piece, relations, options);
  Plan steps = schedule(piece.model, relations, options, {}).plan;
  // Each position is a variable, but for the very first.
  NetworkBuilder(room).require_room(least_item_bounds(steps, relations) - 1);
  const Plan plan = bounded(std::move(steps), relations, options, Tracking::each_item, piece.budget, room);
  const Style style{.keeps_slots = piece.options.full,
                    .largest_table = -HUGE_VAL,
                    .shifts_by_flags = false,
                    .folds_limits = false,
                    .folds_steps = false};
  return {PlanCompiler(piece, relations, plan, style, room).run(), Encoding::paper};
}

}  // namespace mallownet

#include "sweep/insertion/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "numeric/q_numbers.hpp"
#include "support/sequences.hpp"
#include "sweep/insertion/patterns.hpp"
#include "sweep/insertion/simplex.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

const std::vector<int> no_mark_yet{};
const std::vector<int> all_marks_in{-1};

/// A merge as insertions: the other list's items go in best first, each after the one before, which a cursor
/// marks. Any of them may be the other list's next mark. Once all its marks are in, they name a cell of its
/// last layer, and the weight is multiplied by that.
///
/// Meanwhile a pattern holds the bounds of both lists and the cursor. Its tag is the other list's block and
/// the positions of the marks that are in.
class MergeMoves {
 public:
  MergeMoves(const Step& step, const Patterns& own, const Patterns& other)
      : step_(step),
        other_(other),
        own_bounds_(int_size(own[0].marks)),
        bounds_(own_bounds_ + int_size(other[0].marks)),
        simplex_(step.count, std::ranges::max(other.widths())),
        layout_(simplex_, other.widths(), step.count),
        survives_(bounds_),
        to_come_(bounds_) {
    for (const Bound& bound : step.bounds)
      for (const int source : bound.sources) survives_[source] = true;
  }

  /// Adds the moves of the other list's item at `position`.
  void add(TransitionBuilder& builder, const Patterns& sources, int position) {
    const int later = step_.count - 1 - position;
    for (int source = 0; source < sources.size(); ++source) {
      const Pattern& pattern = sources[source];
      const auto go = [&](const std::vector<int>& tag, bool is_mark) {
        insert(builder, pattern, source, position, tag, is_mark);
      };
      if (pattern.tag == all_marks_in) {
        go(all_marks_in, false);
      } else if (pattern.tag != no_mark_yet) {
        go(pattern.tag, true);
        if (other_[pattern.tag[0]].width < std::ssize(pattern.tag) + later) go(pattern.tag, false);
      } else if (bounds_ == own_bounds_) {
        go({0}, false);
      } else {
        for (int block = 0; block < other_.size(); ++block)
          if (other_[block].width <= later + 1) go({block}, true);
        if (later > 0) go(no_mark_yet, false);
      }
    }
  }

 private:
  void insert(TransitionBuilder& builder, const Pattern& pattern, int source, int position,
              std::vector<int> tag, bool is_mark) {
    const int mark = int_size(tag) - 1;
    const Pattern* block = tag == no_mark_yet || tag == all_marks_in ? nullptr : &other_[tag[0]];
    std::vector<bool> arrives(bounds_);
    for (int b = own_bounds_; b < bounds_; ++b) {
      arrives[b] = is_mark && block->marks[b - own_bounds_] == mark;
      to_come_[b] = block ? block->marks[b - own_bounds_] >= mark + is_mark : tag == no_mark_yet;
    }

    int first_gap = position == 0 ? 0 : pattern.marks.back() + 1;
    int last_gap = pattern.width;
    for (const auto& [early, late] : step_.checks) {
      if (arrives[late]) first_gap = std::max(first_gap, pattern.marks[early] + 1);
      if (late < own_bounds_ && (arrives[early] || to_come_[early]))
        last_gap = std::min(last_gap, pattern.marks[late]);
    }

    std::size_t factor = 0;
    if (is_mark) tag.push_back(position);
    if (block && std::ssize(tag) == block->width + 1) {
      Positions cell = Positions::first(step_.count, block->width);
      std::copy(tag.begin() + 1, tag.end(), cell.at.begin());
      factor = layout_.start(tag[0]) + simplex_.index(cell);
      tag = all_marks_in;
    }

    const bool is_last = position + 1 == step_.count;
    std::vector<int> final_places;
    for (int gap = first_gap; gap <= last_gap; ++gap) {
      places_.assign(bounds_ + 1, place_of_gap(gap));
      for (int b = 0; b < bounds_; ++b)
        if (!arrives[b]) places_[b] = b < std::ssize(pattern.marks) ? place_of_mark(pattern.marks[b]) : -1;
      int wrong = 0;  // A bound that is forgotten has the place -1, and lies before the cursor.
      for (const auto& [winner, loser, count] : step_.reports)
        if (arrives[std::max(winner, loser)] && places_[loser] < places_[winner]) wrong += count;
      forget_unneeded();
      if (is_last) place_bounds(step_, places_, -1, final_places);
      builder.add(source, gap, is_last ? final_places : places_, is_last ? no_mark_yet : tag, factor, wrong);
    }
  }

  // Forgets the bounds that no later stage reads, so that more patterns coincide. A bound is still read if
  // the merge's result is made of it, or if it has a check or a report with an item that is yet to go in.
  // That item lands after the cursor, so for a bound before the cursor their order is settled already.
  void forget_unneeded() {
    std::vector<bool> needed = survives_;
    for (const auto& [early, late] : step_.checks) {
      if (to_come_[early]) needed[late] = true;
      if (to_come_[late] && places_[early] > places_.back()) needed[early] = true;
    }
    for (const SettledReport& report : step_.reports)
      if (const auto [own, other] = std::minmax(report.winner, report.loser);
          to_come_[other] && places_[own] > places_.back())
        needed[own] = true;
    for (int b = 0; b < bounds_; ++b)
      if (!needed[b]) places_[b] = -1;
  }

  const Step& step_;
  const Patterns& other_;
  int own_bounds_;
  int bounds_;
  Simplex simplex_;
  LayerLayout layout_;
  std::vector<bool> survives_;  // By bound: whether a bound after the merge is made of it.
  std::vector<bool> to_come_;
  std::vector<int> places_;
};

constexpr double bytes_per_move = 100;
constexpr double most_moves = 4e6;  // Keeps a refusal quick.

double cells_of(int size, int width) {
  double placements = 1;
  for (int i = 0; i < width; ++i) placements = placements * (size - i) / (i + 1);
  return placements * (1 + 1.5 * width / size) + 1;
}

bool add_branch(Program& program, const Branch& branch) {
  std::vector<Stage>& stages = program.branches.emplace_back();
  Patterns patterns = opening_patterns();
  for (const Step& step : branch) {
    if (step.size == 0 && step.kind == Step::Kind::run) continue;
    Patterns next;
    if (!add_step(stages, step, patterns, step.branch < 0 ? nullptr : &program.ends[step.branch], next,
                  program.tally))
      return false;
    patterns = std::move(next);
  }
  program.ends.push_back(std::move(patterns));
  return program.tally.can_go_on(program.ends.back());
}

}  // namespace

std::size_t peak_cells(std::span<const Stage> stages, const Simplex& simplex) {
  std::size_t peak = 0;
  for (const Stage& stage : stages) peak = std::max(peak, stage.target_cells(simplex));
  return peak;
}

bool add_step(std::vector<Stage>& stages, const Step& step, const Patterns& sources, const Patterns* merged,
              Patterns& targets, Tally& tally) {
  std::optional<MergeMoves> merge;
  if (step.kind == Step::Kind::merge) merge.emplace(step, sources, *merged);
  const int closing = merged == nullptr ? 0 : step.count - 1;  // The last item with moves of its own.
  Patterns reached;
  for (int offset = 0; offset < step.count; ++offset) {
    if (offset > 0 && offset != closing && !merge) {  // A run leaves the patterns as they are.
      stages.push_back(tally.stage(stages.back().transition, step, offset, true));
      continue;
    }
    const Patterns& patterns = offset == 0 ? sources : reached;
    if (!tally.can_go_on(patterns)) return false;
    Patterns next;
    TransitionBuilder builder(patterns, offset == closing ? targets : next);
    if (merge) {
      merge->add(builder, patterns, offset);
    } else {
      add_insertion(builder, patterns, step,
                    merged != nullptr && offset == closing ? LayerLayout::margin : 0);
    }
    stages.push_back(tally.stage(std::make_shared<Transition>(std::move(builder).finish()), step, offset));
    reached = std::move(next);
  }
  return true;
}

Stage Tally::stage(std::shared_ptr<const Transition> transition, const Step& step, int offset, bool repeats) {
  Stage stage{std::move(transition), &step, offset};
  const Transition& t = *stage.transition;
  std::array<double, max_marks + 2> cells{};
  for (const int width : t.targets.widths) widest_ = std::max(widest_, width);
  for (int width = 0; width <= std::min(widest_, stage.size() + 1); ++width)
    cells[width] = cells_of(stage.size() + 1, width);
  for (const int width : t.targets.widths) stage.cells += cells[width];
  for (const Move& move : t.moves) {
    const int width = t.sources.widths[move.source];
    const bool drops = std::popcount(move.kept) < width;
    const double largest = std::max(cells[width], cells[t.targets.widths[move.target]]);
    stage.seconds += costs::run_move + largest * (move.marks_item || drops ? costs::kernel_cell : 0) +
                     largest * (move.marks_item ? 0 : (width + 1) * costs::stencil_term);
    if (drops) peak_scratch_ = std::max(peak_scratch_, cells[width]);
  }
  if (!repeats) moves_ += t.moves.size();
  ++stages_;
  seconds_ += stage.seconds;
  peak_cells_ = std::max(peak_cells_, stage.cells);
  total_cells_ += stage.cells;
  return stage;
}

bool Tally::rules_out(double estimated_cells, int steps) {
  constexpr double doubt = 100;
  if (estimated_cells * costs::kernel_cell <= doubt * limit_.seconds) return false;
  seconds_ = estimated_cells * costs::kernel_cell;
  peak_cells_ = estimated_cells / steps;
  return true;
}

// While it is cheap, pricing goes on past the limit of memory, so that a refusal can say how much is needed.
bool Tally::can_go_on(const Patterns& sources) {
  const bool too_many = widest_ >= max_marks || moves_ + sources.size() * (widest_ / 2.0) > most_moves;
  if (too_many && cost().fits(limit_)) seconds_ = HUGE_VAL;
  return cost().fits({limit_.seconds, moves_ < most_moves / 40 ? HUGE_VAL : limit_.memory_bytes}) &&
         !too_many;
}

double Tally::plan_bytes() const { return moves_ * bytes_per_move + stages_ * sizeof(Step); }

Cost Tally::cost() const {
  return {seconds_ + moves_ * costs::make_move,
          2 * (peak_cells_ + peak_scratch_) * sizeof(double) + plan_bytes()};
}

// What underflows may later have been multiplied: within a merge by as much as the number of interleavings,
// and by 1 / q for each item ahead.
LeastSafeLog least_safe_log_for(const Plan& plan) {
  double gain = 0;
  double ahead = 0;
  for (const Branch& branch : plan)
    for (const Step& step : branch) {
      if (step.kind == Step::Kind::merge) gain = std::max(gain, log_interleavings(step.size, step.count, 0));
      ahead = std::max<double>(ahead, step.ahead.size());
    }
  return [=](const Model& model) {
    return least_safe_log + gain + (ahead > 0 ? ahead * model.node(0).theta : 0);
  };
}

Patterns opening_patterns() {
  Patterns patterns;
  patterns.number_of({});
  return patterns;
}

Plan plan_sweep(const SweepInput& input, const Group& singles, Tally& tally) {
  const auto& [model, relations, limit] = input;
  constexpr double far_past = 1e6;  // So that a refusal tells a near miss from a hopeless case.
  const PlanOptions options{.singles = singles,
                            .hopeless_cost = far_past * limit.seconds / costs::kernel_cell};
  Schedule steps = schedule(model, relations, options, [](const Frontier& frontier, int size, bool) {
    // A block holds every placement of its marks, even those that the evidence rules out.
    return std::min(std::pow(size, frontier.width), 1e200) / frontier.orderings;
  });
  if (singles.empty() && model.is_tied()) {
    const double seconds = std::min(steps.cost * costs::kernel_cell, limit.seconds);
    steps = with_early_items(std::move(steps), relations, costs::beam_share * seconds);
  }
  if (tally.rules_out(steps.cost, model.size())) return {};
  const Tracking tracking = steps.plan.size() > 1 ? Tracking::by_past : Tracking::by_future;
  return with_bounds(std::move(steps.plan), relations, options, tracking);
}

std::shared_ptr<const Program> make_program(Plan plan, const Tally& tally) {
  auto program = std::make_shared<Program>(Program{tally, std::move(plan)});
  for (const Branch& branch : program->plan)
    if (!add_branch(*program, branch)) break;
  return program;
}

std::shared_ptr<const Program> make_program(const SweepInput& input) {
  Tally tally(input.limit);
  Plan plan = plan_sweep(input, {}, tally);
  return make_program(std::move(plan), tally);
}

}  // namespace mallownet

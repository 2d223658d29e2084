#include "sweep/insertion/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "numeric/q_numbers.hpp"
#include "sweep/insertion/merge_moves.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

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

std::size_t Stage::target_cells(const Simplex& simplex) const {
  std::size_t count = 2 * LayerLayout::margin;
  for (const int width : transition->target_widths) count += simplex.cells(size() + 1, width);
  return count;
}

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
  for (const int width : t.target_widths) widest_ = std::max(widest_, width);
  for (int width = 0; width <= std::min(widest_, stage.size() + 1); ++width)
    cells[width] = cells_of(stage.size() + 1, width);
  for (const int width : t.target_widths) stage.cells += cells[width];
  for (const Move& move : t.moves) {
    const int width = t.source_widths[move.source];
    const bool drops = std::popcount(move.kept) < width;
    const double largest = std::max(cells[width], cells[t.target_widths[move.target]]);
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

double Tally::checkpoint_bytes() const {
  return std::min(total_cells_, peak_cells_ * std::log2(stages_ + 1) / 2) * sizeof(double);
}

Cost Tally::cost() const {
  return {seconds_ + moves_ * costs::make_move,
          2 * (peak_cells_ + peak_scratch_) * sizeof(double) + plan_bytes()};
}

// Within a merge, the steps to come can multiply a weight by as much as the number of interleavings.
double least_safe_log_for(const Plan& plan) {
  double gain = 0;
  for (const Branch& branch : plan)
    for (const Step& step : branch)
      if (step.kind == Step::Kind::merge) gain = std::max(gain, log_interleavings(step.size, step.count, 0));
  return least_safe_log + gain;
}

Patterns opening_patterns() {
  Patterns patterns;
  patterns.number_of({});
  return patterns;
}

Plan plan_sweep(const Model& model, const Relations& relations, const PlanOptions& options, Tally& tally) {
  Schedule steps = schedule(model, relations, options, [](const Frontier& frontier, int, bool) {
    return frontier.tuples / frontier.orderings;
  });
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

std::shared_ptr<const Program> make_program(const Model& model, const Relations& relations,
                                            const PlanOptions& options, const Cost& limit) {
  Tally tally(limit);
  Plan plan = plan_sweep(model, relations, options, tally);
  return make_program(std::move(plan), tally);
}

}  // namespace mallownet

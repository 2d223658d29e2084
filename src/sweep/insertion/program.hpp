#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "numeric/semiring.hpp"
#include "sweep/insertion/patterns.hpp"
#include "sweep/insertion/simplex.hpp"
#include "sweep/range.hpp"

namespace mallownet {

/// The insertion of one item, as a linear map from a layer of blocks to the next.
struct Stage {
  std::shared_ptr<const Transition> transition;
  const Step* step;
  int offset = 0;  ///< It inserts this one of the step's items.
  double seconds = 0;
  double cells = 0;  ///< The layer that it makes has about so many.

  int size() const { return step->size + offset; }
  /// So many items of the list that is being merged are in already.
  int merged() const { return step->kind == Step::Kind::merge ? offset : 0; }
  LayerLayout sources(const Simplex& simplex) const { return {simplex, transition->sources.widths, size()}; }
  LayerLayout targets(const Simplex& simplex) const {
    return {simplex, transition->targets.widths, size() + 1};
  }
  /// targets(simplex).cells()
  std::size_t target_cells(const Simplex& simplex) const {
    std::size_t count = 2 * LayerLayout::margin;
    for (const int width : transition->targets.widths) count += simplex.cells(size() + 1, width);
    return count;
  }
};

/// Returns the cells of the largest layer that the stages make.
std::size_t peak_cells(std::span<const Stage> stages, const Simplex& simplex);

/// Prices stages as they are made, so that hopeless work is given up early.
class Tally {
 public:
  explicit Tally(const Cost& limit) : limit_(limit) {}

  /// Makes a stage, and adds its price. The transition is free if it `repeats` that of the stage before.
  Stage stage(std::shared_ptr<const Transition> transition, const Step& step, int offset,
              bool repeats = false);
  /// Whether the planner's estimate is so far past the limit that no stage need be made. It then becomes the
  /// cost.
  bool rules_out(double estimated_cells, int steps);
  /// Whether the work so far fits, and so would a transition from `sources`.
  bool can_go_on(const Patterns& sources);

  /// Returns the cost of one forward pass in doubles.
  Cost cost() const;
  /// The time of that pass, without the time to make its stages.
  double pass_seconds() const { return seconds_; }
  double plan_bytes() const;
  /// The least memory that the checkpoints of a backward pass take.
  double checkpoint_bytes() const {
    return std::min(total_cells_, peak_cells_ * std::log2(stages_ + 1) / 2) * sizeof(double);
  }

  int widest() const { return widest_; }

 private:
  Cost limit_;
  double seconds_ = 0;
  double moves_ = 0;
  double stages_ = 0;
  double peak_cells_ = 0;
  double peak_scratch_ = 0;
  double total_cells_ = 0;
  int widest_ = 0;
};

/// Appends the stages of one step, which lead from `sources` to `targets`, unless `tally` gives up. `merged`
/// are the last patterns of the step's `branch`, if it has one. A Run may have one too, if that has no
/// bounds.
bool add_step(std::vector<Stage>& stages, const Step& step, const Patterns& sources, const Patterns* merged,
              Patterns& targets, Tally& tally);

/// Says which answers a pass in doubles over the plan gets right.
LeastSafeLog least_safe_log_for(const Plan& plan);

/// A plan, spelled out as stages. A branch's opening run tracks nothing, and has none.
struct Program {
  Tally tally;  ///< If its cost is past the limit, the rest may be incomplete.
  Plan plan{};

  std::vector<std::vector<Stage>> branches{};
  std::vector<Patterns> ends{};  ///< By branch.

  SweepPrice priced_at(const Cost& cost) const {
    return {cost, tally.plan_bytes(), least_safe_log_for(plan)};
  }
};

/// The plan that is cheapest to sweep directly, or none if `tally` rules it out. Probes follow no early
/// items, so it has none if some `singles` are to have probes.
Plan plan_sweep(const SweepInput& input, const Group& singles, Tally& tally);

std::shared_ptr<const Program> make_program(Plan plan, const Tally& tally);
std::shared_ptr<const Program> make_program(const SweepInput& input);

/// Before the first item there is one block, without marks.
Patterns opening_patterns();

}  // namespace mallownet

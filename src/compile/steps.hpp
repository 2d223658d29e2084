#pragma once

#include <string>
#include <vector>

#include "compile/network_builder.hpp"
#include "plan/plan.hpp"

// Each kind of step as tables.
namespace mallownet {

/// The compiler's choices for one plan.
struct Style {
  bool keeps_slots = false;  ///< Even for items that nothing tracks.
  /// Flags and counts can replace a slot variable, which narrows the network. Their tables grow with the
  /// number of tracked positions, so they are used only up to this many entries.
  double largest_table = 0;
  bool counts_runs = false;  ///< Whether a run may be summed when two or more positions are tracked.
  /// A position shifts by a flag that says whether the item lands above it, which keeps its table quadratic.
  /// Otherwise it shifts by the slot, in a cubic table.
  bool shifts_by_flags = true;
  bool folds_limits = true;          ///< The slot's own table obeys the limits that are constant.
  bool folds_steps = true;           ///< One table may serve a run and the next insertion, or a whole merge.
  bool lists_interleavings = false;  ///< One variable may hold a short merge's whole interleaving.
};

/// A list between two steps.
struct ListState {
  std::vector<Quantity> positions{};  ///< By bound.
  std::vector<Bound> bounds{};

  bool precedes(int early, int late) const { return late < 32 && (bounds[early].precedes >> late & 1) != 0; }
};

/// What a step's tables are made from, and where they go.
struct StepContext {
  NetworkBuilder& builder;
  const Model& model;

  const Style& style;

  double theta(const Step& step) const { return model.node(step.node).theta; }

  /// The step's new bounds, from the positions of its old ones, and then its item's, in the longer list.
  std::vector<Quantity> combine(const Step& step, const std::vector<Quantity>& moved) const {
    std::vector<Quantity> positions;
    for (const Bound& bound : step.bounds) {
      Parents members;
      for (const int source : bound.sources) members.push_back(moved[source]);
      if (bound.takes_item) members.push_back(moved.back());
      positions.push_back(bound.low == bound.high ? Quantity::constant(bound.low)
                                                  : extreme(members, bound, step));
    }
    return positions;
  }

  /// The worst or the best of the positions that make up a bound. They are taken in one at a time, which
  /// keeps each table cubic.
  Quantity extreme(const Parents& members, const Bound& bound, const Step& step) const {
    const auto pick = [worst = bound.worst](int a, int b) { return worst ? std::max(a, b) : std::min(a, b); };
    const auto pick_parent = [pick](Values values) { return pick(values[0], values[1]); };
    Quantity so_far = members[0];
    for (int m = 1; m < std::ssize(members); ++m) {
      if (m + 1 == std::ssize(members))
        return builder.compute(label::position(bound, step), bound.low, bound.high, {so_far, members[m]},
                               pick_parent);
      so_far = builder.compute(
          describe(states::positions, "pos_{0}_among_{2}_part_{3}",
                   "the position of {0} among {1}, over the first {3} of the positions that make it up",
                   Subject(bound), step.list(), Number{step.size + step.count}, Number{m + 1}),
          pick(so_far.low, members[m].low), pick(so_far.high(), members[m].high()), {so_far, members[m]},
          pick_parent);
    }
    return so_far;
  }
};

/// Each returns the positions of the step's bounds.
std::vector<Quantity> compile_insert(const StepContext& context, const Step& step, const ListState& list);
std::vector<Quantity> compile_run(const StepContext& context, const Step& step, const ListState& list);
std::vector<Quantity> compile_merge(const StepContext& context, const Step& step, const ListState& list,
                                    const ListState& other);

/// A run and the insertion after it as one table, where one position goes in and at most one comes out.
bool can_fold(const Step& run, const Step& insert, const ListState& list);
std::vector<Quantity> compile_folded(const StepContext& context, const Step& run, const Step& insert,
                                     const ListState& list);

}  // namespace mallownet

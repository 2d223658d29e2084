#pragma once

#include <string>
#include <vector>

#include "compile/network_builder.hpp"
#include "plan/plan.hpp"

// Each kind of step as tables.
namespace mallownet {

/// The compiler's choices for one plan.
struct Style {
  /// As published: a slot variable for every item, cubic shift tables, and nothing folded.
  bool published = false;
  bool keeps_slots = false;  ///< Even for items that nothing tracks.
  /// Flags and counts can replace a slot variable, which narrows the network. Their tables grow with the
  /// number of tracked positions, so they are used only up to this many entries.
  double largest_table = 0;
  bool counts_runs = false;  ///< Whether a run may be summed when two or more positions are tracked.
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
  std::vector<Quantity> combine(const Step& step, const std::vector<Quantity>& moved) const;
  /// A report on an insertion's item and its rival. `flag` is whether the item lands above that.
  void add_report(const Step& insert, const SettledReport& report, Item rival, Quantity flag) const;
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

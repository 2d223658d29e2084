#pragma once

#include <optional>

#include "compile/network_builder.hpp"

namespace mallownet {

/// What one fragment is made for: an independent piece with its own item numbers, and the queries on it.
struct Subproblem {
  Problem problem;
  CompileOptions options;
};

/// A fragment, and what it would cost an outside solver: its entries and the cells of its junction tree.
struct PricedFragment {
  Fragment fragment;
  double cost = HUGE_VAL;

  /// Takes `other` if that is better: within `max_entries` first, and then the cheaper. Returns whether it
  /// did.
  bool improve(Fragment other, double max_entries);
};

/// The cheapest of the layouts that the insertion compiler tries.
PricedFragment compile_insertion(const Subproblem& sub);

Fragment compile_as_published(const Subproblem& sub);

/// Nothing if it would have more than `max_entries`; `entries` is then an estimate of how many, or a lower
/// bound.
std::optional<Fragment> compile_selection(const Subproblem& sub, double max_entries, double& entries);

/// The items that the queries name.
Group queried_items(const CompileOptions& options);

}  // namespace mallownet

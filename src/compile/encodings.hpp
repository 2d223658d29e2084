#pragma once

#include <optional>

#include "compile/network_builder.hpp"
#include "plan/pieces.hpp"

namespace mallownet {

/// What one network is laid out for: an independent piece, and the queries on it in its own item numbers.
struct QueriedPiece : Piece {
  CompileOptions options;
  const Budget& budget;
  LayoutRoom room{};
};

/// A network, and what it would cost an outside solver: its entries and the cells of its junction tree.
struct PricedNetwork {
  NetworkBuilder builder;
  double cost = HUGE_VAL;

  /// Takes `other` if that is better: within `max_entries` first, and then the cheaper. Returns whether it
  /// did.
  bool improve(NetworkBuilder other, double max_entries);
};

/// The cheapest of the layouts that the insertion compiler tries.
PricedNetwork compile_insertion(const QueriedPiece& piece);

NetworkBuilder compile_as_published(const QueriedPiece& piece);

/// Nothing if it would have more than `max_entries`; `entries` is then an estimate of how many, or a lower
/// bound.
std::optional<NetworkBuilder> compile_selection(const QueriedPiece& piece, double max_entries,
                                                double& entries);

/// One network for each of two or more clusters, under a root that picks one.
Compiled compile_mixture(const Problem& problem, const CompileOptions& options, const Resources& resources);

/// The items that the queries name.
Group queried_items(const CompileOptions& options);

}  // namespace mallownet

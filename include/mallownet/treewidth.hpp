#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"

// What a network costs to solve. It all refers to the moral graph without observed or one-valued variables,
// and no table is filled. A count past the range of a double is infinity.
namespace mallownet {

struct WidthOptions {
  std::span<const int> known_order{};  ///< An elimination order to try beside the heuristics.
  std::uint64_t seed = 1;
  /// The most seconds to spend: up to half on restarts of the heuristics, and the rest on the exact search.
  /// It is turned into operation counts, never read from a clock, so a seed gives the same report on every
  /// machine.
  std::optional<double> effort{};

  /// By default there is less effort with a known order, since that is a good start.
  double seconds() const { return effort.value_or(known_order.empty() ? 0.6 : 0.15); }
};

struct WidthReport {
  int variables = 0;
  std::size_t arcs = 0;  ///< 0 unless the network is Bayesian.
  int vertices = 0;
  std::size_t edges = 0;
  double table_entries = 0;
  double largest_table = 0;
  double least_file_bytes = 0;  ///< As UAI, if every entry is 0 or 1.
  double most_file_bytes = 0;   ///< If none is.

  int treewidth_lower = 0;
  int treewidth_upper = 0;
  std::string proof;      ///< Of the lower bound: "minor-min-width", "minor of N vertices" or "exact search".
  std::string heuristic;  ///< The one that gave the upper bound, or "exact search".
  std::vector<int> narrowest_order;  ///< Has the upper bound as its width.

  std::vector<int> cheapest_order;  ///< The heuristics' with the fewest cells. The figures below are for it.
  double junction_tree_cells = 0;
  double largest_clique = 0;  ///< In cells.
  double solver_bytes = 0;    ///< The tables that solve() holds at once for PR.
};

/// The exact search stops at the limit on memory, as it does when the effort is spent. The bounds then
/// differ.
WidthReport measure_width(const Network& network, const WidthOptions& options = {},
                          const Resources& resources = {});

/// Each variable goes once the last table that holds it is reached. For a compiled network, that is the order
/// of the sweep.
std::vector<int> order_of_last_use(const Network& network);

struct TreeDecomposition {
  std::vector<std::vector<int>> bags;      ///< Of variables, ascending. None lies within another.
  std::vector<std::pair<int, int>> edges;  ///< They join all bags into one tree.
};

TreeDecomposition decompose(const Network& network, std::span<const int> elimination_order);

}  // namespace mallownet

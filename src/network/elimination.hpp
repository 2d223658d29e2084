#pragma once

#include <climits>
#include <cmath>
#include <vector>

#include "mallownet/treewidth.hpp"

// Elimination orders of the moral graph. Eliminating a vertex joins its neighbours, and forms a clique with
// them; the clique has a cell for each joint state.
namespace mallownet {

/// The cells of all cliques under plain min-fill, as outside solvers use it: fewest new edges first, then
/// the smallest clique, then the lowest variable. Infinity as soon as the sum passes `give_up_above`.
double min_fill_cells(const Network& network, double give_up_above = HUGE_VAL);

/// Min-fill with ties broken as toulbar2 breaks them: the highest degree first, and then the lowest variable.
/// Empty if that would take over a tenth of a second.
std::vector<int> toulbar2_order(const Network& network);

struct Elimination {
  const char* heuristic;
  std::vector<int> order{};  ///< The variables that are neither observed nor one-valued.
  int width = 0;             ///< The largest clique's variables, less one.
  double cells = 0;
  double largest_clique = 0;  ///< In cells.
};

struct BestOrders {
  Elimination narrowest;
  Elimination cheapest;
  /// What the search spent. A step is a visit to a neighbour, and takes about a nanosecond.
  double steps = 0;
};

/// Tries the known order, each heuristic once, and then seeded restarts, within half the options' effort. It
/// spends less where the best order is already cheap to solve, unless that is wider than `least_width`.
/// Throws LimitError if the graph is so large and wide that no order is found within seconds.
BestOrders search_orders(const Network& network, const WidthOptions& options, const Budget& budget = Budget(),
                         int least_width = INT_MAX);

}  // namespace mallownet

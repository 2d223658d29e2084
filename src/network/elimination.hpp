#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "mallownet/network.hpp"

// Elimination orders of the moral graph. Eliminating a vertex joins its neighbours, and forms a clique with
// them; the clique has a cell for each joint state.
namespace mallownet {

/// The cells of all cliques under plain min-fill, as outside solvers use it: fewest new edges first, then
/// the smallest clique, then the lowest variable. Infinity as soon as the sum passes `give_up_above`.
double min_fill_cells(const Network& network, double give_up_above = HUGE_VAL);

enum class Heuristic { given, min_fill, weighted_min_fill, min_degree };

struct Elimination {
  Heuristic heuristic = Heuristic::given;
  std::vector<int> order{};  ///< The variables that are neither observed nor one-valued.
  int width = 0;             ///< The largest clique's variables, less one.
  double cells = 0;
  double largest_clique = 0;  ///< In cells.
};

/// Budgets count visits to a neighbour, about a nanosecond each, so a result never depends on the clock.
struct OrderSearch {
  std::span<const int> known_order{};
  std::uint64_t seed = 1;
  double steps = 0;                  ///< To spend once there is one order.
  double steps_per_cell = HUGE_VAL;  ///< Spend less where the best order is already cheap to solve.
  bool bounds_width = false;         ///< Find a lower bound too, and make no restarts once it is met.
};

struct BestOrders {
  Elimination narrowest;
  Elimination cheapest;
  int lower_bound = -1;  ///< The treewidth is at least this, if a bound was asked for.
};

/// Tries the known order, each heuristic once, and then seeded restarts. Throws LimitError if the graph is
/// so large and wide that no order is found within seconds.
BestOrders search_orders(const Network& network, const OrderSearch& search);

}  // namespace mallownet

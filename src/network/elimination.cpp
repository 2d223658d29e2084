#include "network/elimination.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <tuple>

#include "mallownet/error.hpp"
#include "network/greedy_elimination.hpp"
#include "network/junction_tree.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr double most_cells = std::numeric_limits<double>::max();

Elimination follow_order(const Network& network, std::span<const int> order) {
  Elimination result;
  for (const Bucket& bucket : junction_tree(network, order)) {
    const double cells = clique_cells(network, bucket);
    result.order.push_back(bucket.variable);
    result.width = std::max(result.width, static_cast<int>(bucket.separator.size()));
    result.cells += cells;
    result.largest_clique = std::max(result.largest_clique, cells);
  }
  return result;
}

Elimination first_order(const MoralGraph& graph) {
  Cutoff cutoff{.steps = num_vertices(graph) > 100'000 ? 1.5e9 : 5e9};  // There, most steps miss the cache.
  if (auto found = eliminate_greedily(graph, Heuristic::min_fill, cutoff)) return *std::move(found);
  throw LimitError(fmt::format("the graph of {} variables is too large and too wide to triangulate",
                               show_count(num_vertices(graph))));
}

void keep_if_better(BestOrders& best, const Elimination& found) {
  if (std::tie(found.width, found.cells) < std::tie(best.narrowest.width, best.narrowest.cells))
    best.narrowest = found;
  if (found.cells < best.cheapest.cells) best.cheapest = found;
}

}  // namespace

double min_fill_cells(const Network& network, double give_up_above) {
  Cutoff cutoff{.cells = std::min(give_up_above, most_cells)};
  const auto found = eliminate_greedily(moral_graph(network), Heuristic::min_fill, cutoff);
  return found ? found->cells : HUGE_VAL;
}

BestOrders search_orders(const Network& network, const OrderSearch& search) {
  constexpr std::array heuristics{Heuristic::min_fill, Heuristic::weighted_min_fill, Heuristic::min_degree};
  constexpr int most_runs = 3000;
  const MoralGraph graph = moral_graph(network);
  const bool known = !search.known_order.empty();
  const Elimination first = known ? follow_order(network, search.known_order) : first_order(graph);
  BestOrders best{first, first, search.bounds_width ? treewidth_lower_bound(graph) : -1};

  double spent = 0;
  for (int run = known ? 0 : 1; run < most_runs && !first.order.empty(); ++run) {
    const bool restart = run >= std::ssize(heuristics);
    const double allowed = std::min(search.steps, search.steps_per_cell * best.cheapest.cells) - spent;
    const bool settled = restart && best.narrowest.width <= best.lower_bound;
    if (settled || (allowed <= 0 && run > 0)) break;
    // Plain min-fill is what outside solvers use, so it gets the whole budget however cheap the known order.
    const double steps = run == 0 ? search.steps : allowed;
    Cutoff cutoff{best.narrowest.width - 1, std::min(best.cheapest.cells, most_cells), steps};
    Random noise(search.seed, run);
    if (auto found = eliminate_greedily(graph, heuristics[run % 3], cutoff, restart ? &noise : nullptr))
      keep_if_better(best, *found);
    spent += steps - cutoff.steps;
  }
  return best;
}

}  // namespace mallownet

#include "mallownet/treewidth.hpp"

#include <algorithm>
#include <numeric>

#include "network/elimination.hpp"
#include "network/junction_tree.hpp"
#include "network/moral_graph.hpp"
#include "network/tables.hpp"
#include "network/treewidth/close_gap.hpp"
#include "network/treewidth/minors.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

void count_tables(const Network& network, WidthReport& report) {
  constexpr double shortest_entry = 2;  // "0 "
  constexpr double longest_entry = 24;  // "1.2345678901234567e-100 "
  constexpr double header_bytes = 32;
  const double number_bytes = std::log10(1.0 + network.variables.size()) + 1;
  double numbers = 0;
  for (const Factor& factor : network.factors) {
    numbers += 3 + factor.scope.size();
    if (network.bayesian) report.arcs += factor.scope.size() - 1;
  }
  report.variables = int_size(network.variables);
  report.table_entries = table_entries(network);
  report.largest_table = largest_table(network);
  report.least_file_bytes = shortest_entry * (numbers + report.table_entries);
  report.most_file_bytes =
      header_bytes + std::ceil(number_bytes + 4) * numbers + longest_entry * report.table_entries;
}

}  // namespace

WidthReport measure_width(const Network& network, const WidthOptions& options, const Resources& resources) {
  constexpr double steps_for_first_bound = 4e8;  // Like the first order, it is not charged to the effort.
  const double steps = options.seconds() / costs::elimination_step;
  const Budget budget(resources, steps);
  const MoralGraph graph = moral_graph(network);
  WidthReport report;
  count_tables(network, report);
  report.vertices = num_vertices(graph);
  report.edges = num_edges(graph) / 2;

  Effort first_bound{steps_for_first_bound, budget};
  report.treewidth_lower = contract_to(graph, 0, first_bound).largest_degree;
  report.proof = "minor-min-width";
  auto [narrowest, cheapest, spent] = search_orders(network, options, budget, report.treewidth_lower);
  report.treewidth_upper = narrowest.width;
  report.heuristic = narrowest.heuristic;
  report.narrowest_order = std::move(narrowest.order);
  close_gap(graph, report, {steps - spent, budget});

  report.junction_tree_cells = cheapest.cells;
  report.largest_clique = cheapest.largest_clique;
  report.solver_bytes = sizeof(double) * peak_entries(network, junction_tree(network, cheapest.order), true);
  report.cheapest_order = std::move(cheapest.order);
  return report;
}

std::vector<int> order_of_last_use(const Network& network) {
  std::vector<int> last_use(network.variables.size());
  for (int f = 0; f < std::ssize(network.factors); ++f)
    for (const int variable : network.factors[f].scope) last_use[variable] = f;
  std::vector<int> order(last_use.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int variable) { return last_use[variable]; });
  return order;
}

TreeDecomposition decompose(const Network& network, std::span<const int> elimination_order) {
  const std::vector<Bucket> tree = junction_tree(network, elimination_order);
  TreeDecomposition result;
  std::vector<int> bag_of(tree.size());
  int last_root = -1;
  for (std::size_t b = 0; b < tree.size(); ++b) {
    const Bucket& bucket = tree[b];
    // A clique that is all of a child's separator lies within that child's bag.
    const auto cover = std::ranges::find_if(
        bucket.children, [&](int child) { return tree[child].separator.size() > bucket.separator.size(); });
    if (cover != bucket.children.end()) {
      bag_of[b] = bag_of[*cover];
    } else {
      bag_of[b] = int_size(result.bags);
      std::vector<int>& bag = result.bags.emplace_back(bucket.separator);
      bag.push_back(bucket.variable);
      std::ranges::sort(bag);
    }
    for (int child : bucket.children)
      if (bag_of[child] != bag_of[b]) result.edges.emplace_back(bag_of[child], bag_of[b]);
    if (!bucket.separator.empty()) continue;
    if (last_root >= 0) result.edges.emplace_back(last_root, bag_of[b]);
    last_root = bag_of[b];
  }
  return result;
}

}  // namespace mallownet

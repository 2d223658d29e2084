#include "network/moral_graph.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "network/tables.hpp"

namespace mallownet {
namespace {

class Minor {
 public:
  explicit Minor(const MoralGraph& graph) : near_(num_vertices(graph)), mark_(num_vertices(graph), -1) {
    for (int v = 0; v < num_vertices(graph); ++v) {
      const auto [first, last] = adjacent_vertices(v, graph);
      near_[v].assign(first, last);
      enqueue(v);
    }
  }

  int largest_least_degree(double steps) {
    int bound = 0;
    while (!queue_.empty() && steps_ < steps) {
      const auto [degree, v] = queue_.top();
      queue_.pop();
      if (degree != std::ssize(near_[v])) continue;  // A later entry has its present degree.
      bound = std::max(bound, degree);
      contract(v, least_shared_neighbour(v));
    }
    return bound;
  }

 private:
  void enqueue(int v) {
    if (!near_[v].empty()) queue_.emplace(near_[v].size(), v);
  }

  void mark_neighbours(int v) {
    for (int u : near_[v]) mark_[u] = v;
  }

  // Merging into it loses the fewest edges.
  int least_shared_neighbour(int v) {
    mark_neighbours(v);
    std::tuple best(PTRDIFF_MAX, SIZE_MAX, -1);
    for (int u : near_[v]) {
      const auto shared = std::ranges::count_if(near_[u], [&](int w) { return mark_[w] == v; });
      best = std::min(best, {shared, near_[u].size(), u});
      steps_ += 2.0 * near_[u].size();
    }
    return std::get<2>(best);
  }

  void contract(int v, int into) {
    mark_neighbours(into);
    for (int u : std::exchange(near_[v], {})) {
      int& edge = *std::ranges::find(near_[u], v);
      if (u == into || mark_[u] == into) {
        edge = near_[u].back();
        near_[u].pop_back();
        if (u != into) enqueue(u);
      } else {
        edge = into;
        near_[into].push_back(u);
      }
    }
    enqueue(into);
  }

  std::vector<std::vector<int>> near_;
  std::vector<int> mark_;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> queue_;
  double steps_ = 0;
};

}  // namespace

MoralGraph moral_graph(const Network& network) {
  const std::vector<int> states = fixed_states(network);
  std::vector<int> vertex_of(states.size(), -1);
  int vertices = 0;
  for (std::size_t v = 0; v < states.size(); ++v)
    if (states[v] == hidden) vertex_of[v] = vertices++;

  std::vector<std::pair<int, int>> arcs;
  arcs.reserve(8 * network.factors.size());
  for (const Factor& factor : network.factors)
    for (int a : factor.scope)
      for (int b : factor.scope)
        if (a != b && states[a] == hidden && states[b] == hidden)
          arcs.emplace_back(vertex_of[a], vertex_of[b]);

  // Boost groups arcs by a stable counting sort. Two rounds drop repeats and sort, in linear time.
  const MoralGraph grouped(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), vertices);
  arcs.clear();
  std::vector<int> seen_from(vertices, -1);
  for (int a = 0; a < vertices; ++a)
    for (int b : boost::make_iterator_range(adjacent_vertices(a, grouped)))
      if (std::exchange(seen_from[b], a) != a) arcs.emplace_back(b, a);

  MoralGraph graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), vertices);
  for (int v = 0; v < std::ssize(states); ++v)
    if (states[v] == hidden) graph[vertex_of[v]] = {v, network.variables[v].size};
  return graph;
}

int treewidth_lower_bound(const MoralGraph& graph) { return Minor(graph).largest_least_degree(2e8); }

}  // namespace mallownet

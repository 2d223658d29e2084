#include "network/moral_graph.hpp"

#include <utility>

#include "network/tables.hpp"

namespace mallownet {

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
    for (int b : neighbours_of(a, grouped))
      if (std::exchange(seen_from[b], a) != a) arcs.emplace_back(b, a);

  MoralGraph graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), vertices);
  for (int v = 0; v < std::ssize(states); ++v)
    if (states[v] == hidden) graph[vertex_of[v]] = {v, network.variables[v].size};
  return graph;
}

std::vector<std::pair<int, int>> edges_of(const MoralGraph& graph) {
  std::vector<std::pair<int, int>> edges;
  for (int a = 0; a < num_vertices(graph); ++a)
    for (const int b : neighbours_of(a, graph))
      if (a < b) edges.emplace_back(a, b);
  return edges;
}

}  // namespace mallownet

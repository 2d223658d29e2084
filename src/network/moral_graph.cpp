#include "network/moral_graph.hpp"

#include "network/tables.hpp"
#include "support/sequences.hpp"

namespace mallownet {

MoralGraph moral_graph(const Network& network) {
  constexpr int usual_degree = 10;  // With repeats. Most lists are then allocated only once.
  const std::vector<int> states = fixed_states(network);
  std::vector<int> vertex_of(states.size());
  MoralGraph graph;
  for (int v = 0; v < std::ssize(states); ++v) {
    vertex_of[v] = int_size(graph);
    if (states[v] == hidden)
      graph.emplace_back(MoralVertex{v, network.variables[v].size}).neighbours.reserve(usual_degree);
  }
  for (const Factor& factor : network.factors)
    for (const int a : factor.scope)
      for (const int b : factor.scope)
        if (a != b && states[a] == hidden && states[b] == hidden)
          graph[vertex_of[a]].neighbours.push_back(vertex_of[b]);
  for (MoralVertex& vertex : graph) sort_unique(vertex.neighbours);
  return graph;
}

std::vector<std::pair<int, int>> edges_of(const MoralGraph& graph) {
  std::vector<std::pair<int, int>> edges;
  for (int a = 0; a < std::ssize(graph); ++a)
    for (const int b : graph[a].neighbours)
      if (a < b) edges.emplace_back(a, b);
  return edges;
}

}  // namespace mallownet

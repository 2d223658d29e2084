// The graph and tree-decomposition formats of the PACE challenge, and elimination orders.
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "exporters/formats/words.hpp"
#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "network/moral_graph.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

void write_pace_graph(std::ostream& out, const Network& network) {
  const MoralGraph graph = moral_graph(network);
  const auto edges = edges_of(graph);
  out << fmt::format("p tw {} {}\n", num_vertices(graph), edges.size());
  for (const auto& [a, b] : edges) out << fmt::format("{} {}\n", a + 1, b + 1);
}

Network read_pace_graph(std::istream& in, std::string_view source, const Resources&) {
  constexpr std::int64_t most_vertices = 2'000'000;
  Words words(in, source);
  words.skip_comments();
  if (words.next() != "p" || words.next() != "tw")
    words.fail("a PACE graph starts with \"p tw VERTICES EDGES\"");
  const auto vertices = words.integer<std::int64_t>("a number of vertices");
  if (vertices > most_vertices)
    throw LimitError(fmt::format("{}: the graph has {} vertices, and the limit is {}", words.place().text(),
                                 show_count(vertices), show_count(most_vertices)));

  Network network;
  network.bayesian = false;
  for (auto edges = words.integer<std::int64_t>("a number of edges"); edges > 0; --edges) {
    const int a = words.integer<int>("a vertex", 1, vertices) - 1;
    const int b = words.integer<int>("a vertex", 1, vertices) - 1;
    if (a != b) network.factors.push_back(table_of_ones({a, b}));
  }
  words.expect_end("the last edge that the header counts");
  for (int v = 1; v <= vertices; ++v) network.variables.push_back({std::to_string(v), 2});
  return network;
}

void write_pace_decomposition(std::ostream& out, const Network& network, const TreeDecomposition& tree) {
  std::vector<int> vertex_of = fixed_states(network);
  int vertices = 0;
  for (int& entry : vertex_of) entry = entry == hidden ? ++vertices : 0;
  std::size_t largest = 0;
  for (const auto& bag : tree.bags) largest = std::max(largest, bag.size());

  out << fmt::format("s td {} {} {}\n", tree.bags.size(), largest, vertices);
  for (std::size_t b = 0; b < tree.bags.size(); ++b) {
    out << fmt::format("b {} {}\n", b + 1, fmt::join(looked_up(vertex_of, tree.bags[b]), " "));
  }
  for (const auto& [a, b] : tree.edges) out << fmt::format("{} {}\n", a + 1, b + 1);
}

void write_elimination_order(std::ostream& out, const Network& network, std::span<const int> order) {
  std::vector<bool> listed(network.variables.size());
  for (int variable : order) listed[variable] = true;
  std::vector<int> all;
  for (int v = 0; v < std::ssize(listed); ++v)
    if (!listed[v]) all.push_back(v);
  append(all, order);
  out << fmt::format("{}\n", fmt::join(all, " "));
}

}  // namespace mallownet

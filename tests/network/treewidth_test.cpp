#include "mallownet/treewidth.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <set>
#include <sstream>

#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "network/random_network.hpp"

using namespace mallownet;
using namespace mallownet::test;

namespace {

using Edges = std::vector<std::pair<int, int>>;

Network pace(const std::string& text) {
  std::istringstream in(text);
  return read_pace_graph(in, "x.gr");
}

Network graph(int vertices, const Edges& edges) {
  std::ostringstream text;
  text << "c a comment\np tw " << vertices << ' ' << edges.size() << '\n';
  for (const auto& [a, b] : edges) text << a + 1 << ' ' << b + 1 << "\nc another\n";
  return pace(text.str());
}

/// Over all orders, by a recursion on the set that is eliminated first.
int exact_treewidth(int vertices, const Edges& edges) {
  std::vector<unsigned> near(vertices);
  for (const auto& [a, b] : edges) near[a] |= 1U << b, near[b] |= 1U << a;
  std::vector<int> width(1U << vertices, vertices);
  width[0] = 0;
  for (unsigned gone = 0; gone < width.size(); ++gone)
    for (int v = 0; v < vertices; ++v) {
      if ((gone >> v & 1) != 0) continue;
      unsigned reached = near[v];
      for (unsigned before = 0; std::exchange(before, reached) != reached;)
        for (int u = 0; u < vertices; ++u) reached |= ((reached & gone) >> u & 1) * near[u];
      int& next = width[gone | 1U << v];
      next = std::min(next, std::max(width[gone], std::popcount(reached & ~gone & ~(1U << v))));
    }
  return width.back();
}

/// Reads the .gr and .td texts on its own, and applies the definition of a tree decomposition.
void require_valid_files(const Network& network, const WidthReport& report) {
  std::stringstream gr;
  std::stringstream td;
  write_pace_graph(gr, network);
  write_pace_decomposition(td, network, decompose(network, report.narrowest_order));
  std::string word;
  int bag_count = 0;
  int largest = 0;
  int vertices = 0;
  td >> word >> word >> bag_count >> largest >> vertices >> std::ws;
  REQUIRE(std::max(largest - 1, 0) == report.treewidth_upper);

  std::vector<std::set<int>> bags(bag_count + 1);
  std::vector<int> pieces(vertices + 1);  // A vertex's bags, less the tree's edges between them.
  for (int b = 1; b <= bag_count && std::getline(td, word); ++b) {
    std::istringstream line(word.substr(word.find(' ', 2)));
    for (int v = 0; line >> v; ++pieces.at(v)) REQUIRE(bags[b].insert(v).second);
    REQUIRE(std::ssize(bags[b]) <= largest);
  }
  std::vector<int> tree_of(bag_count + 1);
  std::iota(tree_of.begin(), tree_of.end(), 0);
  int links = 0;
  for (int a = 0, b = 0; td >> a >> b; ++links) {
    REQUIRE(tree_of.at(a) != tree_of.at(b));
    std::ranges::replace(tree_of, int{tree_of[a]}, int{tree_of[b]});
    for (int v : bags[a]) pieces[v] -= static_cast<int>(bags[b].count(v));
  }
  REQUIRE(links == std::max(bag_count - 1, 0));
  REQUIRE(std::ranges::count(pieces, 1) == vertices);

  std::size_t edges = 0;
  gr >> word >> word >> largest >> edges;
  REQUIRE(largest == vertices);
  for (int a = 0, b = 0; gr >> a >> b; --edges)
    REQUIRE(std::ranges::any_of(bags, [&](const auto& bag) { return bag.contains(a) && bag.contains(b); }));
  REQUIRE(edges == 0);
}

}  // namespace

TEST_CASE("the bounds enclose the exact treewidth") {
  Random random(4);
  for (int round = 0; round < 100; ++round) {
    const int vertices = 1 + random.below(11);
    Edges edges;
    for (int tries = random.below(4 * vertices); tries > 0; --tries)
      edges.emplace_back(random.below(vertices), random.below(vertices));
    const Network network = graph(vertices, edges);
    const WidthReport report = measure_width(network, {.effort = 1e-3});
    REQUIRE(report.treewidth_lower <= exact_treewidth(vertices, edges));
    REQUIRE(report.treewidth_upper >= exact_treewidth(vertices, edges));
    require_valid_files(network, report);
  }
}

TEST_CASE(
    "decompositions of networks with observed and one-valued variables are valid, and follow the seed") {
  Random random(5);
  for (int variables = 0; variables < 90; variables += 3) {
    const Network network = random_network(random, {.variables = variables});
    const WidthReport report = measure_width(network, {.seed = 7, .effort = 1e-3});
    require_valid_files(network, report);
    REQUIRE(measure_width(network, {.seed = 7, .effort = 1e-3}).narrowest_order == report.narrowest_order);
  }
}

TEST_CASE("restarts reach the treewidth of a grid, and a minor shows more than the degrees do") {
  constexpr int side = 7;
  Edges edges;
  for (int v = 0; v < side * side; ++v) {
    if (v % side > 0) edges.emplace_back(v - 1, v);
    if (v >= side) edges.emplace_back(v - side, v);
  }
  const WidthReport report = measure_width(graph(side * side, edges));
  CHECK(report.treewidth_upper <= side + 1);
  CHECK(report.treewidth_lower >= 4);
}

TEST_CASE("a bad graph names the line") {
  CHECK_THROWS_WITH_AS(pace("p tw 3 2\n1 2\n2 4\n"),
                       doctest::Contains("x.gr:3: expected a vertex from 1 to 3"), InputError);
  CHECK_THROWS_WITH_AS(pace("p tw 3 2\n1 2\n"), doctest::Contains("x.gr:2: the file ends"), InputError);
  CHECK_THROWS_AS(pace("p tw 3 1\n1 2\n2 3\n"), InputError);
  CHECK_THROWS_AS(pace("p tw 3000000000 0\n"), LimitError);
}

#include "mallownet/treewidth.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <set>
#include <sstream>

#include "mallownet/error.hpp"
#include "mallownet/formats.hpp"
#include "mallownet/solve.hpp"
#include "network/random_network.hpp"
#include "network/treewidth/block_search.hpp"
#include "network/treewidth/close_gap.hpp"
#include "support/text.hpp"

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

/// Sparse ones are often disconnected.
Edges random_edges(Random& random, int vertices) {
  Edges edges;
  for (int tries = random.below(5 * vertices); tries > 0; --tries)
    if (const int a = random.below(vertices), b = random.below(vertices); a != b) edges.emplace_back(a, b);
  return edges;
}

Network graph_where(int vertices, const std::function<bool(int, int)>& are_joined) {
  Edges edges;
  for (int b = 0; b < vertices; ++b)
    for (int a = 0; a < b; ++a)
      if (are_joined(a, b)) edges.emplace_back(a, b);
  return graph(vertices, edges);
}

Network square_grid(int side) {
  return graph_where(side * side,
                     [=](int a, int b) { return b - a == side || (b - a == 1 && b % side > 0); });
}

/// The search alone, with no reduction, must say no below the treewidth, and give a valid order at it.
void require_search_finds(const Network& network, int treewidth) {
  const Budget budget;
  Effort effort{HUGE_VAL, budget};
  WidthReport report;
  report.treewidth_upper = treewidth;
  if (treewidth > 0)
    REQUIRE(search_blocks(moral_graph(network), treewidth - 1, effort, report.narrowest_order) ==
            Verdict::no);
  REQUIRE(search_blocks(moral_graph(network), treewidth, effort, report.narrowest_order) == Verdict::yes);
  require_valid_files(network, report);
}

void require_proven(const Network& network, int treewidth, const WidthOptions& options = {}) {
  const WidthReport report = measure_width(network, options);
  REQUIRE(report.treewidth_lower == treewidth);
  REQUIRE(report.treewidth_upper == treewidth);
  require_valid_files(network, report);
}

}  // namespace

TEST_CASE("the search, the reduction and the report each agree with a brute force") {
  Random random(4);
  const Budget budget;
  for (int round = 0; round < 240; ++round) {
    const int vertices = 1 + round / 20;
    const Edges edges = random_edges(random, vertices);
    const Network network = graph(vertices, edges);
    const int treewidth = exact_treewidth(vertices, edges);
    require_search_finds(network, treewidth);
    require_proven(network, treewidth);

    // From the loosest bounds, so that no heuristic hides a fault.
    WidthReport report;
    report.treewidth_upper = vertices;
    close_gap(moral_graph(network), report, {1e10, budget});
    REQUIRE(report.treewidth_lower == treewidth);
    REQUIRE(report.treewidth_upper == treewidth);
    require_valid_files(network, report);
  }
}

TEST_CASE("the search agrees with a brute force on larger graphs" * doctest::test_suite("long")) {
  Random random(6);
  for (int round = 0; round < 100; ++round) {
    const int vertices = 13 + round % 4;
    const Edges edges = random_edges(random, vertices);
    require_search_finds(graph(vertices, edges), exact_treewidth(vertices, edges));
  }
}

TEST_CASE("the search takes graphs of hundreds of vertices") {
  // Each vertex is joined to the three before it, so the treewidth is 3.
  for (const int vertices : {128, 129, 513})
    require_search_finds(graph_where(vertices, [](int a, int b) { return b - a <= 3; }), 3);
}

TEST_CASE("known treewidths are proven at the default effort") {
  for (const int side : {5, 7}) require_proven(square_grid(side), side);
  require_proven(graph_where(16, [](int a, int b) { return std::has_single_bit<unsigned>(a ^ b); }), 6);
  // The queens' graph on a board of 5 by 5.
  require_proven(graph_where(25,
                             [](int a, int b) {
                               const int rows = b / 5 - a / 5;
                               const int columns = std::abs(b % 5 - a % 5);
                               return rows == 0 || columns == 0 || rows == columns;
                             }),
                 18);
}

TEST_CASE("blocks with the same neighbours do not multiply") {
  require_search_finds(graph_where(44, [](int a, int b) { return a < 4 && b >= 4; }), 4);
}

TEST_CASE("the search obeys the effort, the limit on memory, and cancellation") {
  const Network grid = square_grid(8);
  for (const WidthReport& report :
       {measure_width(grid, {.effort = 1e-4}), measure_width(grid, {.effort = 1}, {.memory_bytes = 1e4})}) {
    CHECK(report.treewidth_lower < 8);
    CHECK(report.treewidth_upper >= 8);
    require_valid_files(grid, report);
  }

  struct Cancelled {};
  const Budget budget({.progress = [](double done) { done < 0.5 ? void() : throw Cancelled(); }}, 1e6);
  Effort effort{HUGE_VAL, budget};
  std::vector<int> order;
  CHECK_THROWS_AS(search_blocks(moral_graph(square_grid(20)), 15, effort, order), Cancelled);
  CHECK_THROWS_AS(measure_width(grid, {}, {.progress = [](double) { throw Cancelled(); }}), Cancelled);
}

TEST_CASE("a refusal to solve names the cells of the report, whatever the task") {
  const Network grid = square_grid(30);
  const std::vector<int> order = order_of_last_use(grid);
  const std::string cells = show_count(measure_width(grid, {order}).junction_tree_cells) + " cells";
  for (const Task task : {Task::probability, Task::marginals})
    CHECK_THROWS_WITH_AS(solve(grid, task, {.seconds = 1}, order), doctest::Contains(cells.c_str()),
                         LimitError);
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

TEST_CASE("a bad graph names the line") {
  CHECK_THROWS_WITH_AS(pace("p tw 3 2\n1 2\n2 4\n"),
                       doctest::Contains("x.gr:3: expected a vertex from 1 to 3"), InputError);
  CHECK_THROWS_WITH_AS(pace("p tw 3 2\n1 2\n"), doctest::Contains("x.gr:2: the file ends"), InputError);
  CHECK_THROWS_AS(pace("p tw 3 1\n1 2\n2 3\n"), InputError);
  CHECK_THROWS_AS(pace("p tw 3000000000 0\n"), LimitError);
}

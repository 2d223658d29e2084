// What networks cost, and when one is refused.
#include <doctest/doctest.h>

#include "exporters/exporter.hpp"
#include "fixtures/random_problems.hpp"
#include "mallownet/compile.hpp"
#include "mallownet/error.hpp"
#include "mallownet/generate.hpp"
#include "mallownet/inference.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

using namespace brute_force;

int treewidth_of(const Problem& problem) {
  return search_orders(compile(problem).network, {}).narrowest.width;
}

// Cost is what the compiler is for. A change that lowers one of these may lower its bound too.
TEST_CASE("networks cost no more than they did") {
  struct Pin {
    const char* family;
    int items;
    int size;
    CompileOptions options;
    double cost;
  };
  for (const auto& [family, items, size, options, cost] :
       std::vector<Pin>{{"pairs", 40, 4, {}, 1.25e6},
                        {"pairs", 40, 4, {.pairs = {{3, 30}}}, 6.5e7},
                        {"pairs", 40, 4, {.kind = NetworkKind::open}, 1.6e6},
                        {"pairs", 20, 9, {}, 4.4e7},
                        {"subranking", 100, 6, {}, 3.9e6},
                        {"linear", 100, 30, {}, 58000},
                        {"click", 60, 8, {}, 6800},
                        {"topk", 200, 10, {}, 37000}}) {
    const Network network = compile(generate_problem(family, items, size, 7), options).network;
    CHECK(table_entries(network) + min_fill_cells(network) <= cost);
  }
}

TEST_CASE("a lower limit on entries trades the tables of a run for more cells") {
  const Problem problem = generate_problem("subranking", 100, 10, 5, 3);
  const Network cheapest = compile(problem).network;
  const Network smaller = compile(problem, {.max_entries = 2e7}).network;
  CHECK(table_entries(cheapest) + min_fill_cells(cheapest) < 3e8);
  CHECK(table_entries(cheapest) > 2e7);
  CHECK(table_entries(smaller) <= 2e7);
}

TEST_CASE("linear orders have treewidth 1, and partial rankings 0") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const int items = 8 + 3 * seed;
    CHECK(treewidth_of(generate_problem("linear", items, 2 + seed % 7, seed)) <= 1);
    CHECK(treewidth_of(generate_problem("topk", items, 1 + seed % 7, seed)) == 0);
    CHECK(treewidth_of(generate_problem("ratings", items, 2 + seed % 5, seed)) == 0);
  }
}

TEST_CASE("insertion networks stay polynomial far beyond exact reach") {
  const Network network = compile(generate_problem("pairs", 100, 40, 1)).network;
  for (const Factor& factor : network.factors) {
    double entries = 1;
    for (const int variable : factor.scope) entries *= network.variables[variable].size;
    REQUIRE(entries <= 2 * 100 * 100);
  }
  CHECK_THROWS_AS(compile(generate_problem("pairs", 100, 40, 1), {Encoding::selection}), LimitError);
}

TEST_CASE("evidence too wide for insertion still gets its selection network") {
  constexpr int items = 4000;
  Random random(25);
  const Ranking hidden = shuffled(items, random);
  std::vector<Chain> pairs;  // A ranking in which only neighbours are in doubt.
  for (int rank = 0; rank + 2 < items; ++rank)
    pairs.push_back({{hidden[rank]}, {hidden[rank + 2], hidden[std::min(rank + 3, items - 1)]}});
  const Problem problem = Problem{Model::mallows(items, 0.001), PartialOrder(items, pairs)};
  CHECK_THROWS_AS(compile(problem, {Encoding::insertion}), LimitError);
  CHECK(compile(problem).pieces.back().encoding == Encoding::selection);
}

TEST_CASE("progress can cancel a layout while it is under way") {
  for (const Encoding encoding : {Encoding::automatic, Encoding::paper}) {
    int calls = 0;
    const Resources cancelling{.progress = [&](double share) {
      if (share < 1 && ++calls == 20) throw std::range_error("stop");
    }};
    CHECK_THROWS_AS(compile(generate_problem("pairs", 100, 40, 1), {encoding}, cancelling), std::range_error);
  }
}

TEST_CASE("a layout is refused past its memory") {
  const Problem top{Model::mallows(1000, 0.1), PartialOrder(1000, {{{999}, items_between(0, 998)}})};
  CHECK_NOTHROW(compile(top, {}, {.memory_bytes = 8e6}));
  CHECK_THROWS_AS(compile(top, {}, {.memory_bytes = 1e6}), LimitError);
}

TEST_CASE("underflow is refused only where it would change the answer" * doctest::test_suite("long")) {
  const auto check = [](double theta, const Chain& chain) {
    const Problem problem = Problem{Model::mallows(300, theta), PartialOrder(300, {chain})};
    require_no_harmful_underflow(problem, compile(problem));
  };
  CHECK_NOTHROW(check(5, {{0}, {150}, {299}}));
  CHECK_THROWS_AS(check(5, {{299}, {150}, {0}}), LimitError);
  // Beyond exact reach, and nearly certain.
  std::vector<Chain> crossing(8);
  for (Item item = 0; item < 8; ++item) crossing[item] = {{5 * item}, {40 + 5 * item}};
  const Problem likely = Problem{Model::mallows(80, 30), PartialOrder(80, crossing)};
  CHECK_NOTHROW(require_no_harmful_underflow(likely, compile(likely)));
  // Far below 1e-308 in all, but no entry is.
  const Problem ratings = generate_problem("ratings", 600, 5, 1);
  REQUIRE(log_probability(ratings.model, ratings.evidence) < -800);
  CHECK_NOTHROW(require_no_harmful_underflow(ratings, compile(ratings)));
}

}  // namespace
}  // namespace mallownet

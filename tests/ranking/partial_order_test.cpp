#include "mallownet/partial_order.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "ranking/brute_force.hpp"

using namespace mallownet;

TEST_CASE("equal statements compare equal") {
  CHECK(PartialOrder(4, {{{1, 0}, {}, {2}}, {{3}}, {{0, 1}, {2}}}) == PartialOrder(4, {{{0, 1}, {2}}}));
  CHECK_THROWS_AS(PartialOrder(2, {{{0}, {2}}}), std::invalid_argument);
}

TEST_CASE("a cycle is found, without what only leads to it") {
  const PartialOrder chain(5, {{{0}, {3}, {1}, {2}, {4}}});
  CHECK(chain.cycle_with(chain).empty());
  CHECK(chain.cycle_with(PartialOrder(5, {{{2}, {3}}})) == std::vector{1, 2, 3, 1});
  CHECK_THROWS_AS(chain.joined(PartialOrder(5, {{{2}, {3}}})), CycleError);
}

TEST_CASE("no order has a cycle, even one chain that mentions as many items as there are") {
  CHECK_THROWS_AS(PartialOrder(2, {{{1}, {1}}}), CycleError);
  CHECK_THROWS_AS(PartialOrder(3, {{{0}, {1}, {0}}}), CycleError);
  CHECK_THROWS_AS(PartialOrder(100'000, {{{7}, {1, 9}, {7}}}), CycleError);
  CHECK_THROWS_AS(PartialOrder(3, {{{0}, {1}}}).relabelled(std::vector{2, 2, 0}, 3), CycleError);
}

TEST_CASE("relabelling keeps what a dropped item implied within a chain") {
  const PartialOrder order(3, {{{0}, {1}, {2}}});
  CHECK(order.relabelled(std::vector{1, -1, 0}, 2) == PartialOrder(2, {{{1}, {0}}}));
}

TEST_CASE("grades are recognised however they are stated") {
  CHECK(PartialOrder(3).grades() == Chain{{0, 1, 2}});
  CHECK(PartialOrder(3, {{{2}, {0}}, {{2}, {1}}}).grades() == Chain{{2}, {0, 1}});
  CHECK_FALSE(PartialOrder(3, {{{2}, {0}}}).grades());

  // An order is graded exactly when items that it does not compare have the same items above and below.
  Random random(1);
  const int m = 5;
  for (int trial = 0; trial < 300; ++trial) {
    const Ranking hidden = brute_force::shuffled(m, random);
    std::vector<Chain> pairs;
    for (int i = 0; i < m; ++i)
      for (int j = i + 1; j < m; ++j)
        if (random.below(4) > 0) pairs.push_back({{hidden[i]}, {hidden[j]}});
    const PartialOrder order(m, pairs);
    const Matrix beats = brute_force::posterior(Model::mallows(m, 0), order).pairwise;
    const auto above = [&](Item x, Item y) { return x != y && beats[y][x] == 0; };
    bool graded = true;
    for (Item x = 0; x < m; ++x)
      for (Item y = 0; y < m; ++y)
        for (Item z = 0; z < m; ++z) graded &= !above(x, y) || above(x, z) || above(z, y);
    CHECK(order.grades().has_value() == graded);
  }
}

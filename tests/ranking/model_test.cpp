#include "mallownet/model.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "ranking/brute_force.hpp"

using namespace mallownet;

TEST_CASE("a tree links its own children") {
  const Model model = Model::tree({{0, 1, 0.5}, {0, 3, 1.5}, {2, 3, 2.5}});
  CHECK(model.size() == 4);
  CHECK(model.root() == 1);
  CHECK(model.node(1).left == 0);
  CHECK(model.node(1).right == 2);
  CHECK(model.node(0).left == Model::leaf);
  CHECK(model.bottom_up().back() == 1);
  CHECK_FALSE(model.has_one_theta());
}

TEST_CASE("a model refuses what is no tree, or no theta") {
  CHECK_THROWS_AS(Model::tree({{0, 1, 1}, {1, 2, 1}}), std::invalid_argument);
  CHECK_THROWS_AS(Model::mallows(3, -1), std::invalid_argument);
  CHECK_THROWS_AS(Model::mallows(3, HUGE_VAL), std::invalid_argument);
  CHECK_THROWS_AS(Model::mallows(0, 1), std::invalid_argument);
}

TEST_CASE("one item needs no node, and depth needs no stack") {
  CHECK(Model::mallows(1, 1).root() == Model::leaf);
  const Model deep = Model::mallows(300000, 1);
  CHECK(deep.has_one_theta());
  CHECK(deep.bottom_up().front() == 299998);
}

TEST_CASE("a restricted tree keeps the price of each pair's inversion") {
  Random random(1);
  const auto price = [](const Model& model, Item x, Item y) {
    int k = model.root();
    while (k < x || k >= y) k = k < x ? model.node(k).right : model.node(k).left;
    return model.node(k).theta;
  };
  for (int trial = 0; trial < 50; ++trial) {
    const Model model = brute_force::random_tree(12, random, [&] { return random.uniform(); });
    const Group kept = brute_force::random_grades(12, 2, random).front();
    const Model part = model.restricted_to(kept);
    REQUIRE(part.size() == std::ssize(kept));
    for (Item x = 0; x < part.size(); ++x)
      for (Item y = x + 1; y < part.size(); ++y) CHECK(price(part, x, y) == price(model, kept[x], kept[y]));
  }
}

#pragma once

#include "mallownet/resources.hpp"
#include "ranking/brute_force.hpp"

namespace mallownet::brute_force {

inline constexpr Cost unlimited{1e9, 1e12};

/// Mallows, generalized Mallows or a tree. Thetas repeat, so that regions form, and include 0 and 1e-12.
inline Model random_model(int items, Random& random) {
  const auto theta = [&] { return std::vector{0.0, 1e-12, 0.1, 0.7, 0.7, 0.7, 3.0}[random.below(7)]; };
  switch (random.below(4)) {
    case 0: {
      std::vector<double> thetas(items - 1);
      std::ranges::generate(thetas, theta);
      return Model::generalized_mallows(thetas);
    }
    case 1:
      return random_tree(items, random, theta);
    default:
      return Model::mallows(items, theta());
  }
}

/// The same tree with its thetas multiplied, and then tied.
inline Model steeper(const Model& model, double factor) {
  std::vector nodes(model.nodes().begin(), model.nodes().end());
  for (Model::Node& node : nodes) node.theta *= factor;
  return Model::tree(nodes).tied();
}

inline Model balanced_tree(int items, Random& random) {
  std::vector<Model::Node> nodes(items - 1);
  for (std::vector<std::pair<Item, Item>> open{{0, items - 1}}; !open.empty();) {
    const auto [first, last] = open.back();
    open.pop_back();
    if (first == last) continue;
    const int k = (first + last) / 2;
    nodes[k] = {first, last, random.uniform() / 4};
    open.insert(open.end(), {{first, k}, {k + 1, last}});
  }
  return Model::tree(nodes);
}

/// Pairs, and chains of groups, that one hidden ranking obeys; at times a partial ranking too.
inline PartialOrder random_order(int items, Random& random, int most_statements) {
  const Ranking hidden = shuffled(items, random);
  std::vector<Chain> chains(random.below(most_statements + 1));
  for (Chain& chain : chains) {
    if (const int kind = random.below(12); kind > 2) {
      const int a = random.below(items);
      const int b = random.below(items);
      if (a != b) chain = {{hidden[std::min(a, b)]}, {hidden[std::max(a, b)]}};
    } else {
      for (const Item item : hidden) {
        if (chain.empty() || random.below(3) == 0) chain.emplace_back();
        if (kind == 0 || random.below(items) < 4) chain.back().push_back(item);
      }
    }
  }
  return PartialOrder(items, chains);
}

}  // namespace mallownet::brute_force

#include "learn/candidate.hpp"

#include <algorithm>
#include <utility>

namespace mallownet {

bool has_same_shape(const Model& a, const Model& b) {
  return std::ranges::equal(a.nodes(), b.nodes(), [](const Model::Node& x, const Model::Node& y) {
    return x.first == y.first && x.last == y.last;
  });
}

Model as_family(const Model& model, Family family) {
  if (family == model.family()) return model;
  const Model tree = Model::tree({model.nodes().begin(), model.nodes().end()});
  return (family == Family::tree ? tree : Model::generalized_mallows(tree.thetas()))
      .with_noise(model.noise());
}

std::vector<double> inversions_by_theta(const Model& model, const Ranking& order, const Matrix& counts) {
  std::vector<double> sums(model.thetas().size());
  for (int k = 0; k + 1 < model.size(); ++k) {
    double sum = 0;
    for (int b = k + 1; b <= model.node(k).last; ++b)
      for (int a = model.node(k).first; a <= k; ++a) sum += counts[order[b]][order[a]];
    sums[model.family() == Family::mallows ? 0 : k] += sum;
  }
  return sums;
}

std::vector<NodeFit> fit_thetas(const Objective& objective, const Ranking& order, const Model& shape) {
  const std::vector<double> inversions = inversions_by_theta(shape, order, objective.beats());
  if (inversions.empty()) return {};
  if (shape.family() == Family::mallows) return {objective.fit_mallows(inversions.front())};

  std::vector<NodeFit> fits(inversions.size());
  std::vector sets(2 * order.size(), objective.single());
  TieCounter counter(objective.statistics());
  Item first = 0;  // The counter holds the places first..last.
  Item last = -1;
  for (const int k : shape.bottom_up()) {
    const Model::Node& node = shape.node(k);
    while (last < node.last) counter.add(order[++last]);
    while (first > node.first) counter.add(order[--first]);
    while (last > node.last) counter.remove(order[last--]);
    while (first < node.first) counter.remove(order[first++]);
    sets[k] = objective.summarise(counter.histogram());
    const auto [left, right] = children_of(shape, k);
    fits[k] = objective.fit_node(*sets[k], *sets[left], *sets[right], inversions[k]);
    sets[left] = sets[right] = nullptr;
  }
  return fits;
}

Candidate fit_parameters(const Objective& objective, Ranking order, const Model& shape) {
  std::vector<double> thetas;
  double log_likelihood = 0;
  for (const NodeFit& node : fit_thetas(objective, order, shape)) {
    thetas.push_back(node.theta);
    log_likelihood += node.log_likelihood;
  }
  return {std::move(order), shape.with_thetas(thetas), log_likelihood};
}

Candidate unfold(const Subtree& root) {
  Ranking order(root.items->size);
  std::vector<Model::Node> nodes(order.size() - 1);
  for (std::vector open{std::pair(&root, 0)}; !open.empty();) {
    const auto [tree, first] = open.back();
    open.pop_back();
    if (tree->left == nullptr) {
      order[first] = tree->item;
      continue;
    }
    const int middle = first + tree->left->items->size;
    nodes[middle - 1] = {first, first + tree->items->size - 1, tree->theta};
    open.insert(open.end(), {{tree->left, first}, {tree->right, middle}});
  }
  return {std::move(order), Model::tree(std::move(nodes)), root.log_likelihood};
}

void move_item(Ranking& order, int from, int to) {
  const auto at = [&](int place) { return order.begin() + place; };
  if (from < to) std::rotate(at(from), at(from + 1), at(to + 1));
  if (to < from) std::rotate(at(to), at(from), at(from + 1));
}

Ranking by_score(std::span<const double> scores) {
  Ranking order = all_items(int_size(scores));
  std::ranges::stable_sort(order, std::greater(), [&](Item item) { return scores[item]; });
  return order;
}

}  // namespace mallownet

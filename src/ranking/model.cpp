#include "mallownet/model.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace mallownet {
namespace {

std::vector<Model::Node> caterpillar(std::span<const double> thetas) {
  const int last = static_cast<int>(thetas.size());
  std::vector<Model::Node> nodes;
  nodes.reserve(last);
  for (int k = 0; k < last; ++k) nodes.push_back({k, last, thetas[k]});
  return nodes;
}

int span_of(const Model::Node& node) { return node.last - node.first; }

}  // namespace

Model Model::mallows(int items, double theta) {
  if (items < 1) throw std::invalid_argument("a model needs an item");
  return {Family::mallows, caterpillar(std::vector(items - 1, theta))};
}

Model Model::generalized_mallows(std::span<const double> thetas) {
  return {Family::generalized_mallows, caterpillar(thetas)};
}

Model Model::tree(std::vector<Node> nodes) { return {Family::tree, std::move(nodes)}; }

// The links are those of the Cartesian tree on the nodes' spans, widest on top.
Model::Model(Family family, std::vector<Node> nodes) : family_(family), nodes_(std::move(nodes)) {
  std::vector<int> spine;
  for (int k = 0; k + 1 < size(); ++k) {
    nodes_[k].left = nodes_[k].right = leaf;
    for (; !spine.empty() && span_of(nodes_[spine.back()]) < span_of(nodes_[k]); spine.pop_back())
      nodes_[k].left = spine.back();
    if (!spine.empty()) nodes_[spine.back()].right = k;
    spine.push_back(k);
  }
  if (!spine.empty()) root_ = spine.front();

  const auto covers = [&](int k, Item first, Item last) {
    return k == leaf ? first == last : nodes_[k].first == first && nodes_[k].last == last;
  };
  for (int k = 0; k + 1 < size(); ++k) {
    const Node& n = nodes_[k];
    if (!std::isfinite(n.theta) || n.theta < 0) throw std::invalid_argument("theta must be finite and >= 0");
    if (!covers(n.left, n.first, k) || !covers(n.right, k + 1, n.last))
      throw std::invalid_argument("the nodes' spans do not form a binary tree");
  }
}

std::vector<int> Model::bottom_up() const {
  std::vector<int> order;
  order.reserve(nodes_.size());
  if (root_ != leaf) order.push_back(root_);
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const int child : {nodes_[order[next]].left, nodes_[order[next]].right})
      if (child != leaf) order.push_back(child);
  std::ranges::reverse(order);
  return order;
}

bool Model::has_one_theta() const {
  return std::ranges::all_of(nodes_, [&](const Node& n) { return n.theta == nodes_.front().theta; });
}

Model Model::restricted_to(std::span<const Item> items) const {
  const auto kept_before = [&](Item item) {
    return static_cast<Item>(std::ranges::lower_bound(items, item) - items.begin());
  };
  std::vector<Node> nodes;
  for (std::size_t i = 1; i < items.size(); ++i) {
    // The widest node between two leaves is their lowest common ancestor.
    const Node& top =
        *std::ranges::max_element(nodes_.begin() + items[i - 1], nodes_.begin() + items[i], {}, span_of);
    nodes.push_back({kept_before(top.first), kept_before(top.last + 1) - 1, top.theta});
  }
  return {family_, std::move(nodes)};
}

}  // namespace mallownet

#pragma once

#include <span>
#include <vector>

#include "mallownet/item.hpp"

namespace mallownet {

enum class Family { mallows, generalized_mallows, tree };

/// A recursive inversion model: a binary tree whose leaves are the items 0..m-1 from left to right.
/// Each inner node interleaves its children's rankings with probability proportional to
/// exp(-theta * inversions). Node k is the one that separates item k from item k + 1.
/// Both Mallows families are the tree with one item to the left of every node.
class Model {
 public:
  static constexpr int leaf = -1;

  /// Node k has the items first..k on its left and k+1..last on its right.
  struct Node {
    Item first;
    Item last;
    double theta;  ///< Finite and at least 0.
    int left = leaf;
    int right = leaf;
  };

  static Model mallows(int items, double theta);
  /// thetas[j] is paid for each later item that beats item j.
  static Model generalized_mallows(std::span<const double> thetas);
  /// Takes first, last and theta of each node, and links the children itself.
  static Model tree(std::vector<Node> nodes);

  Family family() const { return family_; }
  int size() const { return static_cast<int>(nodes_.size()) + 1; }
  /// `leaf` when there is a single item.
  int root() const { return root_; }
  const Node& node(int k) const { return nodes_[k]; }
  std::span<const Node> nodes() const { return nodes_; }
  /// Every node, each after its children.
  std::vector<int> bottom_up() const;
  /// Whether all nodes share one theta, which makes it a Mallows model whatever its shape.
  bool has_one_theta() const;

  /// The tree without the other items. `items` ascend, and become 0, 1, ...
  Model restricted_to(std::span<const Item> items) const;

 private:
  Model(Family family, std::vector<Node> nodes);

  Family family_;
  std::vector<Node> nodes_;
  int root_ = leaf;
};

}  // namespace mallownet

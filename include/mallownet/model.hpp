#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "mallownet/names.hpp"

namespace mallownet {

enum class Family { mallows, generalized_mallows, tree };

struct Cluster;

/// A recursive inversion model: a binary tree whose leaves are the items 0..m-1 from left to right.
/// Each inner node interleaves its children's rankings with probability proportional to
/// exp(-theta * inversions). Node k is the one that separates item k from item k + 1.
/// Both Mallows families are the tree with one item to the left of every node.
///
/// A node takes its theta from one of the model's parameters, and nodes of one parameter are tied. Mallows
/// has a single parameter, and the other families one for each node. Plans rely on ties and never on values.
///
/// A model also says how often a voter's reports are wrong, and it may be a mixture of several trees.
class Model {
 public:
  static constexpr int leaf = -1;
  static constexpr int fixed_at_zero = -1;

  /// Node k has the items first..k on its left and k+1..last on its right.
  struct Node {
    Item first;
    Item last;
    double theta;  ///< Finite and at least 0.
    int left = leaf;
    int right = leaf;
    int parameter = 0;  ///< Its index in thetas(), or `fixed_at_zero`.
  };

  static Model mallows(int items, double theta);
  /// thetas[j] is paid for each later item that beats item j.
  static Model generalized_mallows(std::span<const double> thetas);
  /// Takes first, last and theta of each node, and fills in the rest.
  static Model tree(std::vector<Node> nodes);

  /// A voter belongs to one of the clusters. They have the same names, in any order, and the same noise, and
  /// are no mixtures. Their weights are positive, and are scaled to sum to 1. Items are numbered as in the
  /// first cluster, and family(), root() and the nodes are that one's alone.
  static Model mixture(std::vector<Cluster> clusters);

  bool is_mixture() const { return clusters_ != nullptr; }
  /// Empty unless it is a mixture.
  std::span<const Cluster> clusters() const;
  /// The probability that a report is the wrong way round. At 0, reports are certain.
  double noise() const { return noise_; }

  Family family() const { return family_; }
  /// In reference order. The three functions above give numbered items.
  const ItemNames& names() const { return names_; }
  int size() const { return static_cast<int>(nodes_.size()) + 1; }
  /// `leaf` when there is a single item.
  int root() const { return root_; }
  const Node& node(int k) const { return nodes_[k]; }
  std::span<const Node> nodes() const { return nodes_; }
  /// Every node, each after its children.
  std::vector<int> bottom_up() const;
  /// Whether all nodes share one theta, which makes it a Mallows model whatever its shape.
  bool has_one_theta() const;

  /// Whether they are all tied, so that it stays so under any thetas.
  bool is_tied() const;
  /// The value of each parameter. A mixture has those of each cluster in turn.
  std::vector<double> thetas() const;
  /// Calls visit(first, last, theta) for the runs of earlier items. Beating any one of a run costs `item`
  /// theta.
  template <class Visit>
  void for_each_earlier(Item item, const Visit& visit) const {
    for (int k = item - 1; k >= 0; k = nodes_[k].first - 1) visit(nodes_[k].first, k, nodes_[k].theta);
  }
  /// Likewise for the later items, each of which pays theta for beating `item`.
  template <class Visit>
  void for_each_later(Item item, const Visit& visit) const {
    for (int k = item; k + 1 < size(); k = nodes_[k].last) visit(k + 1, nodes_[k].last, nodes_[k].theta);
  }

  Model with_names(ItemNames names) const;
  /// From 0 up to, but not including, 0.5.
  Model with_noise(double noise) const;
  /// Takes a value for each parameter.
  Model with_thetas(std::span<const double> thetas) const;
  /// The same distribution, with equal thetas tied and zeros fixed. Its plans can be far cheaper.
  Model tied() const;
  /// The tree without the other items. `items` ascend, and become 0, 1, ... Names and parameters stay, so
  /// the same thetas serve both models. Numbered items are numbered afresh. Not for a mixture.
  Model restricted_to(std::span<const Item> items) const;

 private:
  Model(Family family, std::vector<Node> nodes, int parameters);

  Family family_;
  std::vector<Node> nodes_;
  int parameters_;
  ItemNames names_;
  int root_ = leaf;
  double noise_ = 0;
  std::shared_ptr<const std::vector<Cluster>> clusters_;
};

struct Cluster {
  double weight;
  Model model;
  std::vector<Item> places{};  ///< Model::mixture fills in the number that `model` has for each of its items.
};

inline std::span<const Cluster> Model::clusters() const {
  return clusters_ ? *clusters_ : std::span<const Cluster>();
}

}  // namespace mallownet

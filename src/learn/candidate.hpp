#pragma once

#include <span>
#include <vector>

#include "learn/direct/objective.hpp"
#include "mallownet/model.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

namespace mallownet {

/// A model over the data's items: its item i is the data's order[i].
struct Candidate {
  Ranking order;
  Model model;
  double log_likelihood = 0;
  double weight = 1;  ///< As a cluster of a mixture.
};

/// What a search works on. A single model is a mixture of one.
struct Mixture {
  std::vector<Candidate> clusters;
  double log_likelihood = 0;  ///< Under the likelihood that last judged it.

  int size() const { return static_cast<int>(clusters.size()); }
  Family family() const { return clusters[0].model.family(); }
  double noise() const { return clusters[0].model.noise(); }
};

/// A cluster never weighs less, so that its logarithm is finite.
inline constexpr double least_weight = 1e-12;

/// How many voters each distinct row stands for. It need not be whole, and rows with none are skipped.
using Voters = std::span<const double>;

bool has_same_shape(const Model& a, const Model& b);

/// The same model as a member of its own family or a wider one.
Model as_family(const Model& model, Family family);

/// The sums of counts[b][a] over the places a < b that each theta prices, with items as `order` numbers them.
std::vector<double> inversions_by_theta(const Model& model, const Ranking& order, const Matrix& counts);

/// The best value of each theta, for this order and the family and shape of `shape`.
std::vector<NodeFit> fit_thetas(const Objective& objective, const Ranking& order, const Model& shape);
Candidate fit_parameters(const Objective& objective, Ranking order, const Model& shape);

/// The two sides of node k. A node keeps its number, and the leaf at place i has the number m + i.
inline std::pair<int, int> children_of(const Model& model, int k) {
  const Model::Node& node = model.node(k);
  return {node.left == Model::leaf ? model.size() + k : node.left,
          node.right == Model::leaf ? model.size() + k + 1 : node.right};
}

/// The tree that a dynamic program chose, as a model over its own order of the items.
Candidate unfold(const Subtree& root);

/// Moves the item at place `from` to place `to`.
void move_item(Ranking& order, int from, int to);

/// Takes each item in turn to the place within `reach` where it gains most, if that gain is above
/// `tolerance`. An item gets there by passing its neighbours one at a time, and gain_of_passing(item, place,
/// step) is the gain of going on from place - step to place. Returns whether any item moved.
bool move_each_item(Ranking& order, int reach, double tolerance, const auto& gain_of_passing) {
  bool moved = false;
  for (int from = 0; from < int_size(order); ++from) {
    const Item item = order[from];
    double best = tolerance;
    int to = from;
    const auto try_places = [&](int step, int last) {
      double gain = 0;
      for (int place = from + step; place != last + step; place += step) {
        gain += gain_of_passing(item, place, step);
        if (gain > best) {
          best = gain;
          to = place;
        }
      }
    };
    try_places(-1, std::max(from - reach, 0));
    try_places(+1, std::min(from + reach, int_size(order) - 1));
    move_item(order, from, to);
    moved |= to != from;
  }
  return moved;
}

/// The items in order of their scores, highest first.
Ranking by_score(std::span<const double> scores);

}  // namespace mallownet

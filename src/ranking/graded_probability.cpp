#include <algorithm>

#include "numeric/q_numbers.hpp"
#include "ranking/graded.hpp"
#include "ranking/node_counts.hpp"
#include "support/sequences.hpp"

// With l_k and r_k items of grade k under its children, a node contributes q^v prod_k C(l_k, r_k) / C(l, r),
// where v counts the inversions that the grades force (Meila and Meek, Theorem 1).
namespace mallownet {
namespace {

// Adds up ln P, and its gradient if `gradient` is not empty. Each term takes the theta of one node.
class LogProduct {
 public:
  explicit LogProduct(const Model& model, std::span<double> gradient = {})
      : model_(model), gradient_(gradient) {}

  double of_grades(const Chain& grades) && {
    if (grades.size() < 2) return 0;
    if (gradient_.empty() ? model_.has_one_theta() : model_.is_tied()) {
      add_telescoped(grades);
    } else {
      add_ties(find_ties(model_, grades));
    }
    return sum_ - penalty(flattened(grades));
  }

  double of_ranking(const Ranking& ranking) && {
    add_ties({});
    return sum_ - penalty(ranking);
  }

 private:
  bool has_derivative(const Model::Node& node) const {
    return !gradient_.empty() && node.parameter != Model::fixed_at_zero;
  }

  double penalty(const Ranking& ranking) {
    const std::vector<double> inversions = node_inversions(model_, ranking);
    double total = 0;
    for (int k = 0; k + 1 < model_.size(); ++k) {
      total += model_.node(k).theta * inversions[k];
      if (has_derivative(model_.node(k))) gradient_[model_.node(k).parameter] -= inversions[k];
    }
    return total;
  }

  // ln([n]! / [n - k]!) to the given power.
  double falling(const Model::Node& node, int n, int k, int power) {
    if (has_derivative(node)) gradient_[node.parameter] -= power * q_falling_mean(n, k, node.theta);
    return power * log_q_falling(n, k, node.theta);
  }

  double interleavings(const Model::Node& node, int l, int r, int power) {
    if (has_derivative(node)) gradient_[node.parameter] -= power * mean_inversions(l, r, node.theta);
    return power * log_interleavings(l, r, node.theta);
  }

  // ln(C(part) / C(l, r)). Where the part is most of the node, as in a top-t list, the common factors cancel.
  double share(const Tie& part) {
    const Model::Node& node = model_.node(part.node);
    const int l = part.node + 1 - node.first;
    const int r = node.last - part.node;
    const int rest = l + r - part.left - part.right;
    if (rest > std::min(l, r)) {
      const double within = interleavings(node, part.left, part.right, 1);
      return within + interleavings(node, l, r, -1);
    }
    double sum = falling(node, l, l - part.left, 1);
    sum += falling(node, r, r - part.right, 1);
    return sum + falling(node, l + r, rest, -1);
  }

  void add_ties(const std::vector<Tie>& ties) {
    std::vector<Tie> largest(model_.size() - 1);
    for (int k = 0; k + 1 < model_.size(); ++k) largest[k].node = k;
    for (Tie tie : ties) {
      Tie& kept = largest[tie.node];
      if (tie.left + tie.right > kept.left + kept.right) std::swap(tie, kept);
      sum_ += interleavings(model_.node(tie.node), tie.left, tie.right, 1);
    }
    for (const Tie& tie : largest) sum_ += share(tie);
  }

  // Under one q the nodes' factors telescope to prod_k [n_k]! / [m]!.
  void add_telescoped(const Chain& grades) {
    const int m = model_.size();
    const Group& largest = *std::ranges::max_element(grades, {}, &Group::size);
    sum_ += falling(model_.node(0), m, m - int_size(largest), -1);
    for (const Group& grade : grades)
      if (const int n = int_size(grade); n > 1 && &grade != &largest)
        sum_ += falling(model_.node(0), n, n, 1);
  }

  const Model& model_;
  std::span<double> gradient_;
  double sum_ = 0;
};

}  // namespace

double graded_log_probability(const Model& model, const Chain& grades) {
  return LogProduct(model).of_grades(grades);
}

double add_graded_gradient(const Model& model, const Chain& grades, std::span<double> gradient) {
  return LogProduct(model, gradient).of_grades(grades);
}

double ranking_log_probability(const Model& model, const Ranking& ranking) {
  return LogProduct(model).of_ranking(ranking);
}

}  // namespace mallownet

#include "learn/search/times.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr double least_theta = 1e-5;  // The formulas divide by it.

double log_expm1(double x) { return x > 36 ? x : std::log(std::expm1(x)); }

// A node of a few items is firmer than a fluid under the same theta, and so is one of a large theta. This
// stretch roughly matches their expected inversions.
struct Stretch {
  explicit Stretch(const Model::Node& node) {
    const double grain = 1 + 1.0 / (node.last + 1 - node.first);
    theta = least_theta + grain * node.theta * (1 + node.theta / 5);
    derivative = grain * (1 + 2 * node.theta / 5);
  }
  double theta;
  double derivative;
};

}  // namespace

// The flow through a tree, with what its reverse pass needs. Rows follow the model's places.
class Flow {
 public:
  Flow(const Model& model, int cells)
      : model_(model),
        left_(model.size(), cells + 1),
        by_count_(model.size() - 1, cells + 1),
        by_theta_(model.size() - 1, cells + 1) {
    Matrix counts(model.size() - 1, cells + 1);
    for (int g = 0; g <= cells; ++g) counts[model.root()][g] = model.size() * (1 - 1.0 * g / cells);
    const std::vector<int> nodes = model.bottom_up();
    for (auto k = nodes.rbegin(); k != nodes.rend(); ++k) {
      const Model::Node& node = model.node(*k);
      split(*k, counts[*k], node.left == Model::leaf ? left_[node.first] : counts[node.left],
            node.right == Model::leaf ? left_[node.last] : counts[node.right]);
    }
  }

  // The floor is above the rounding of the difference.
  double density(Item place, int cell) const {
    return std::max(left_[place][cell] - left_[place][cell + 1], 0.0) + 1e-11;
  }

  std::vector<double> gradient(const Matrix& times, const Ranking& order) const {
    Matrix of_leaf(left_.rows(), left_.columns());
    for (Item place = 0; place < model_.size(); ++place)
      for (int g = 0; g < times.columns(); ++g) {
        const double derivative = times[order[place]][g] / density(place, g);
        of_leaf[place][g] += derivative;
        of_leaf[place][g + 1] -= derivative;
      }
    Matrix of_node(by_count_.rows(), by_count_.columns());
    std::vector<double> result(by_count_.rows());
    for (const int k : model_.bottom_up()) {
      const Model::Node& node = model_.node(k);
      const auto left = node.left == Model::leaf ? of_leaf[node.first] : of_node[node.left];
      const auto right = node.right == Model::leaf ? of_leaf[node.last] : of_node[node.right];
      for (int g = 0; g < of_node.columns(); ++g) {
        of_node[k][g] = right[g] + (left[g] - right[g]) * by_count_[k][g];
        result[k] += (left[g] - right[g]) * by_theta_[k][g];
      }
      result[k] *= Stretch(node).derivative;
    }
    return result;
  }

 private:
  void split(int k, std::span<const double> counts, std::span<double> left, std::span<double> right) {
    const Model::Node& node = model_.node(k);
    const double theta = Stretch(node).theta;
    const double on_left = k + 1 - node.first;
    const double all = node.last + 1 - node.first;
    const double log_ratio = log_expm1(theta * on_left) - log_expm1(theta * all);
    const double ratio_derivative = all / std::expm1(-theta * all) - on_left / std::expm1(-theta * on_left);
    for (std::size_t g = 0; g < counts.size(); ++g) {
      const double n = std::max(counts[g], 1e-15);
      const double filled = -std::expm1(-theta * n);
      const double x = log_ratio + theta * n + std::log(filled);
      const double small = std::exp(-std::abs(x));
      const double rate = (x > 0 ? 1 : small) / (1 + small);
      left[g] = (std::max(x, 0.0) + std::log1p(small)) / theta;
      right[g] = n - left[g];
      by_count_[k][g] = rate / filled;
      by_theta_[k][g] = (rate * (ratio_derivative + n / filled) - left[g]) / theta;
    }
  }

  Model model_;
  Matrix left_;      // How much of each item is left at each edge of the grid.
  Matrix by_count_;  // d l / d n
  Matrix by_theta_;
};

// The grid is even in rank: with n of m items left, the clock reads ln((E(m) - E(n)) / E(n)). A cell from a
// to b holds F(b) - F(a) = F(b) (1 - F(a)) (1 - exp(a - b)), in which nothing cancels.
Matrix mallows_densities(const Model& model, std::span<const int> places, int cells) {
  constexpr double least_density = 1e-24;
  constexpr double largest_log_odds = 100;
  const double theta = Stretch(model.node(0)).theta;
  const double length = theta * model.size();
  Matrix result(places.size(), cells);
  std::vector<double> later(places.size(), 1);
  double start = -HUGE_VAL;
  for (int g = 0; g < cells; ++g) {
    const double gone = length * (g + 1) / cells;
    const double end = g + 1 == cells ? HUGE_VAL : log_expm1(gone) - std::log(-std::expm1(gone - length));
    const double width = -std::expm1(std::exchange(start, end) - end);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const double odds = std::exp(std::min(theta * (places[i] + 0.5) - end, largest_log_odds));
      const double earlier = 1 / (1 + odds);
      result[i][g] = earlier * std::exchange(later[i], odds * earlier) * width + least_density;
    }
  }
  return result;
}

Densities::Densities(const Candidate& candidate, int cells) : candidate_(candidate) {
  if (candidate.model.family() == Family::mallows) {
    table_ = mallows_densities(candidate.model, places_in(candidate.order), cells);
    return;
  }
  flow_ = std::make_shared<const Flow>(candidate.model, cells);
  table_ = Matrix(candidate.order.size(), cells);
  for (Item place = 0; place < table_.rows(); ++place)
    for (int g = 0; g < cells; ++g) table_[candidate.order[place]][g] = flow_->density(place, g);
}

std::vector<double> Densities::gradient(const Matrix& times) const {
  if (flow_) return flow_->gradient(times, candidate_.order);
  const Model& model = candidate_.model;
  const double step = 1e-5 / model.size();  // A difference of densities is quicker than their derivative.
  const Model steeper = Model::mallows(model.size(), model.node(0).theta + step);
  const Matrix moved = mallows_densities(steeper, places_in(candidate_.order), table_.columns());
  double rise = 0;
  for (std::size_t i = 0; i < moved.cells().size(); ++i)
    rise += times.cells()[i] * (moved.cells()[i] / table_.cells()[i] - 1);
  return {rise / step};
}

}  // namespace mallownet

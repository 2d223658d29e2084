#include "learn/search/times.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {
namespace {

constexpr double least_theta = 1e-5;  // The formulas divide by it.

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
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

  const Model& model_;
  Matrix left_;      // How much of each item is left at each edge of the grid.
  Matrix by_count_;  // d l / d n
  Matrix by_theta_;
};

Matrix densities_of(const Flow& flow, const Ranking& order, int cells) {
  Matrix densities(order.size(), cells);
  for (Item place = 0; place < densities.rows(); ++place)
    for (int g = 0; g < cells; ++g) densities[order[place]][g] = flow.density(place, g);
  return densities;
}

Matrix mallows_densities(const Ranking& order, double theta, int cells) {
  return LogisticTimes(int_size(order), theta, cells).densities(costs_of(order, theta));
}

}  // namespace

// With n of m items left, the clock reads ln((E(m) - E(n)) / E(n)).
LogisticTimes::LogisticTimes(int items, double theta, int cells) : edges_{-HUGE_VAL} {
  const double length = (theta + least_theta) * items;
  for (int g = 1; g <= cells; ++g) {
    const double gone = length * g / cells;
    edges_.push_back(g == cells ? HUGE_VAL : log_expm1(gone) - std::log(-std::expm1(gone - length)));
    widths_.push_back(-std::expm1(edges_[g - 1] - edges_[g]));
  }
}

// F(b) - F(a) = F(b) (1 - F(a)) (1 - exp(a - b)), in which nothing cancels.
Matrix LogisticTimes::densities(std::span<const double> costs) const {
  Matrix result(costs.size(), widths_.size());
  for (std::size_t i = 0; i < costs.size(); ++i) {
    double later = 1;
    for (std::size_t g = 0; g < widths_.size(); ++g) {
      const double odds = std::exp(std::min(costs[i] - edges_[g + 1], 100.0));
      const double earlier = 1 / (1 + odds);
      result[i][g] = earlier * later * widths_[g] + 1e-24;
      later = odds * earlier;
    }
  }
  return result;
}

std::vector<double> LogisticTimes::gradient(std::span<const double> costs, const Matrix& times) const {
  std::vector<double> result(costs.size());
  for (std::size_t i = 0; i < costs.size(); ++i) {
    double before = 0;
    for (std::size_t g = 0; g < widths_.size(); ++g) {
      const double by_end = logistic(edges_[g + 1] - costs[i]);
      result[i] += times[i][g] * (std::exchange(before, by_end) + by_end - 1);
    }
  }
  return result;
}

std::vector<double> costs_of(const Ranking& order, double theta) {
  std::vector<double> costs(order.size());
  for (Item place = 0; place < std::ssize(order); ++place) costs[order[place]] = theta * (place + 0.5);
  return costs;
}

Matrix densities_of(const Candidate& candidate, int cells) {
  if (candidate.model.family() == Family::mallows)
    return mallows_densities(candidate.order, candidate.model.node(0).theta, cells);
  return densities_of(Flow(candidate.model, cells), candidate.order, cells);
}

Evaluation evaluate_surrogate(const Surrogate& surrogate, const Candidate& candidate, int cells) {
  const double noise = candidate.model.noise();
  const auto evaluation_of = [&](const Pass& pass, std::vector<double> gradient) {
    if (noise > 0) gradient.push_back(noise_derivative(pass.reports, noise));
    return Evaluation{pass.log_likelihood, std::move(gradient)};
  };
  if (candidate.model.family() != Family::mallows) {
    const Flow flow(candidate.model, cells);
    const Pass pass = surrogate.pass(densities_of(flow, candidate.order, cells), noise);
    return evaluation_of(pass, flow.gradient(pass.times, candidate.order));
  }
  const double step = 1e-5 / candidate.model.size();
  const Matrix densities = densities_of(candidate, cells);
  const Matrix moved = mallows_densities(candidate.order, candidate.model.node(0).theta + step, cells);
  const Pass pass = surrogate.pass(densities, noise);
  double rise = 0;
  for (std::size_t i = 0; i < moved.cells().size(); ++i)
    rise += pass.times.cells()[i] * (moved.cells()[i] / densities.cells()[i] - 1);
  return evaluation_of(pass, {rise / step});
}

}  // namespace mallownet

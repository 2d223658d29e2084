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

// The grid is even in rank: with n of m items left, the clock reads ln((E(m) - E(n)) / E(n)). A cell from a
// to b holds F(b) - F(a) = F(b) (1 - F(a)) (1 - exp(a - b)), in which nothing cancels.
Matrix mallows_densities(const Model& model, const Ranking& order, int cells) {
  constexpr double least_density = 1e-24;
  constexpr double largest_log_odds = 100;
  const double theta = Stretch(model.node(0)).theta;
  const double length = theta * model.size();
  Matrix result(order.size(), cells);
  std::vector<double> later(order.size(), 1);
  double start = -HUGE_VAL;
  for (int g = 0; g < cells; ++g) {
    const double gone = length * (g + 1) / cells;
    const double end = g + 1 == cells ? HUGE_VAL : log_expm1(gone) - std::log(-std::expm1(gone - length));
    const double width = -std::expm1(std::exchange(start, end) - end);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const double odds = std::exp(std::min(theta * (i + 0.5) - end, largest_log_odds));
      const double earlier = 1 / (1 + odds);
      result[order[i]][g] = earlier * std::exchange(later[i], odds * earlier) * width + least_density;
    }
  }
  return result;
}

}  // namespace

Densities::Densities(const Candidate& candidate, int cells) : candidate_(candidate) {
  constexpr double least_density = 1e-11;  // It is above the rounding of a difference of counts.
  const Model& model = candidate.model;
  if (model.family() == Family::mallows) {
    table_ = mallows_densities(model, candidate.order, cells);
    return;
  }
  const int m = model.size();
  by_count_ = by_theta_ = Matrix(m - 1, cells + 1);
  Matrix counts(2 * m, cells + 1);  // How much of each node and each leaf is left at each edge of the grid.
  for (int g = 0; g <= cells; ++g) counts[model.root()][g] = m * (1 - 1.0 * g / cells);
  const std::vector<int> nodes = model.bottom_up();
  for (auto k = nodes.rbegin(); k != nodes.rend(); ++k) split(*k, counts);

  table_ = Matrix(m, cells);
  for (int leaf = m; const Item item : candidate.order) {
    const std::span<const double> left = counts[leaf++];
    for (int g = 0; g < cells; ++g) table_[item][g] = std::max(left[g] - left[g + 1], 0.0) + least_density;
  }
}

void Densities::split(int k, Matrix& counts) {
  const auto [left, right] = children_of(candidate_.model, k);
  const Model::Node& node = candidate_.model.node(k);
  const double theta = Stretch(node).theta;
  const double on_left = k + 1 - node.first;
  const double all = node.last + 1 - node.first;
  const double log_ratio = log_expm1(theta * on_left) - log_expm1(theta * all);
  const double ratio_derivative = all / std::expm1(-theta * all) - on_left / std::expm1(-theta * on_left);
  for (int g = 0; g < counts.columns(); ++g) {
    const double n = std::max(counts[k][g], 1e-15);
    const double filled = -std::expm1(-theta * n);
    const double x = log_ratio + theta * n + std::log(filled);
    const double small = std::exp(-std::abs(x));
    const double rate = (x > 0 ? 1 : small) / (1 + small);
    counts[left][g] = (std::max(x, 0.0) + std::log1p(small)) / theta;
    counts[right][g] = n - counts[left][g];
    by_count_[k][g] = rate / filled;
    by_theta_[k][g] = (rate * (ratio_derivative + n / filled) - counts[left][g]) / theta;
  }
}

std::vector<double> Densities::gradient(const Matrix& times) const {
  const Model& model = candidate_.model;
  const int m = model.size();
  if (model.family() == Family::mallows) {  // A difference of densities is quicker than their derivative.
    const double step = 1e-5 / m;
    const Matrix moved =
        mallows_densities(Model::mallows(m, model.node(0).theta + step), candidate_.order, table_.columns());
    double rise = 0;
    for (std::size_t i = 0; i < moved.cells().size(); ++i)
      rise += times.cells()[i] * (moved.cells()[i] / table_.cells()[i] - 1);
    return {rise / step};
  }

  // The chain rule takes the derivatives in the counts from the leaves up to the root.
  Matrix slopes(2 * m, by_count_.columns());
  for (int leaf = m; const Item item : candidate_.order) {
    const std::span<double> own = slopes[leaf++];
    for (int g = 0; g < times.columns(); ++g) {
      own[g + 1] = -times[item][g] / table_[item][g];
      own[g] -= own[g + 1];
    }
  }
  std::vector<double> result(m - 1);
  for (const int k : model.bottom_up()) {
    const auto [left, right] = children_of(model, k);
    for (int g = 0; g < slopes.columns(); ++g) {
      const double lead = slopes[left][g] - slopes[right][g];
      slopes[k][g] = slopes[right][g] + lead * by_count_[k][g];
      result[k] += lead * by_theta_[k][g];
    }
    result[k] *= Stretch(model.node(k)).derivative;
  }
  return result;
}

}  // namespace mallownet

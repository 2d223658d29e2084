#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/spans.hpp"
#include "ranking/graded.hpp"
#include "support/sequences.hpp"

// FillQ. Given the grades, each grade is ranked by the tree restricted to its items. One pass up that tree
// carries, for each item asked for, the distribution of its rank within the subtree. A node costs
// O(l r) for each such item below it.
namespace mallownet {
namespace {

constexpr double negligible = 1e-300;  // Dropping less keeps denormal numbers, which are slow, out.

// InterleavProb. An interleaving is a path through the states "i left and j right items are placed". With a
// and b items to go, the next is a left one with probability [a] / [a + b], and else q^a [b] / [a + b].
// Calls step(i, j, P(the path leaves the state by a left item), P(by a right item)), by rows, for the band
// of states that the path can be in. Calls end_row(i) after each row.
template <class Step, class EndRow>
void walk_interleavings(int l, int r, double theta, Step step, EndRow end_row) {
  const double q = std::exp(-theta);
  std::vector<double> q_numbers(l + r + 1);
  for (int n = 1; n <= l + r; ++n) q_numbers[n] = 1 + q * q_numbers[n - 1];
  std::vector<double> from_above(r + 1);
  from_above[0] = 1;
  for (int i = 0, low = 0, high = 0; i <= l; ++i) {
    const int a = l - i;
    const double q_to_a = std::exp(-theta * a);
    double by_right = 0;
    while (low < high && from_above[low] == 0) ++low;
    for (int j = low; j <= r && i + j < l + r && (j <= high || by_right > 0); ++j) {
      const double inverse = 1 / q_numbers[a + r - j];
      const double here = from_above[j] + by_right;
      const double by_left = here * (q_numbers[a] * inverse);
      by_right = here * (q_to_a * q_numbers[r - j] * inverse);
      if (by_right < negligible) by_right = 0;
      from_above[j] = by_left < negligible ? 0 : by_left;
      high = std::max(high, j);
      step(i, j, from_above[j], by_right);
    }
    end_row(i);
  }
}

// ranks[r][x] = P(the x-th item asked for in a subtree has rank r there).
Matrix merged_ranks(const Matrix& left, const Matrix& right, double theta) {
  Matrix merged(left.rows() + right.rows(), left.columns() + right.columns());
  const auto step = [&](int i, int j, double by_left, double by_right) {
    if (by_left > 0) add_scaled(merged[i + j], by_left, left[i]);
    if (by_right > 0) add_scaled(merged[i + j].subspan(left.columns()), by_right, right[j]);
  };
  walk_interleavings(left.rows(), right.rows(), theta, step, [](int) {});
  for (double& p : merged.cells()) p = p < negligible ? 0 : p;
  return merged;
}

// Calls report(x, y, P(right item y beats left item x)).
template <class Report>
void compare_sides(const Matrix& left, const Matrix& right, double theta, Report report) {
  Matrix placed(right.rows() + 1, right.columns());  // P(y is among the first j right items)
  for (int j = 0; j < right.rows(); ++j) {
    std::ranges::copy(placed[j], placed[j + 1].begin());
    add_scaled(placed[j + 1], 1, right[j]);
  }
  const bool by_x = left.columns() <= right.columns();  // The longer side makes the inner loop.
  Matrix upsets(std::min(left.columns(), right.columns()), std::max(left.columns(), right.columns()));
  std::vector<double> ahead(right.columns());  // P(y is ahead of the i-th left item)
  const auto step = [&](int, int j, double by_left, double) { add_scaled(ahead, by_left, placed[j]); };
  walk_interleavings(left.rows(), right.rows(), theta, step, [&](int i) {
    if (i == left.rows()) return;
    for (int row = 0; row < upsets.rows(); ++row)
      add_scaled(upsets[row], by_x ? left[i][row] : ahead[row], by_x ? ahead : left[i]);
    std::ranges::fill(ahead, 0);
  });
  for (int x = 0; x < left.columns(); ++x)
    for (int y = 0; y < right.columns(); ++y) report(x, y, std::min(by_x ? upsets[x][y] : upsets[y][x], 1.0));
}

// The items asked for within one grade.
struct Asked {
  std::vector<Item> places;  // In the grade, ascending.
  std::vector<int> rows;     // In the answer.

  int before(Item place) const { return count_less(places, place); }
};

std::vector<Asked> asked_by_grade(const Chain& grades, std::span<const Item> items) {
  std::vector<Asked> asked(grades.size());
  for (std::size_t g = 0; g < grades.size(); ++g)
    for (int place = 0; place < std::ssize(grades[g]); ++place) {
      if (!std::ranges::binary_search(items, grades[g][place])) continue;
      asked[g].places.push_back(place);
      asked[g].rows.push_back(count_less(items, grades[g][place]));
    }
  return asked;
}

// Calls visit(k, left ranks, right ranks) from the bottom up, on the nodes with an item asked for below them.
// It returns the node's own ranks, or none to stop. The result is those of the root.
template <class Visit>
Matrix climb(const Model& tree, const Asked& asked, Visit visit) {
  std::vector<Matrix> ranks(tree.size() - 1);
  const auto take = [&](int node, Item first, Item last) {
    const int count = asked.before(last + 1) - asked.before(first);
    if (node != Model::leaf && count > 0) return std::exchange(ranks[node], {});
    Matrix trivial(last + 1 - first, count);
    std::ranges::fill(trivial.cells(), 1);
    return trivial;
  };
  for (const int k : tree.bottom_up()) {
    const Model::Node& node = tree.node(k);
    if (asked.before(node.first) == asked.before(node.last + 1)) continue;
    ranks[k] = visit(k, take(node.left, node.first, k), take(node.right, k + 1, node.last));
    if (ranks[k].rows() == 0) return {};
  }
  return take(tree.root(), 0, tree.size() - 1);
}

// Under one theta any shape will do, and this one puts each item under the fewest nodes.
Model balanced(int items, double theta) {
  std::vector<Model::Node> nodes;
  for (int k = 0; k + 1 < items; ++k) {
    const int half = (k + 1) & -(k + 1);
    nodes.push_back({k + 1 - half, std::min(k + half, items - 1), theta});
  }
  return Model::tree(std::move(nodes));
}

// Under one q, an item beats the one d places before it with probability sum_t t q^(2d-t) / ([d] [d+1]),
// over t = 1..d.
template <class Report>
void compare_under_one_theta(double theta, const Asked& asked, Report report) {
  const double q = std::exp(-theta);
  std::vector<double> upset(asked.places.back() - asked.places.front() + 1);
  double sum = 0;
  double q_to_d = 1;
  double q_number = 1;
  for (int d = 1; d < std::ssize(upset) && q_to_d > negligible; ++d) {
    q_to_d *= q;
    sum = q * q * sum + d * q_to_d;
    upset[d] = sum / (q_number * (q_number + q_to_d));
    q_number += q_to_d;
  }
  for (int x = 0; x < std::ssize(asked.places); ++x)
    for (int y = x + 1; y < std::ssize(asked.places); ++y)
      report(x, y, upset[asked.places[y] - asked.places[x]]);
}

void fill_grade(const Model& tree, const Asked& asked, Matrix& beats) {
  const auto report = [&](int x, int y, double upset) {
    beats[asked.rows[y]][asked.rows[x]] = upset;
    beats[asked.rows[x]][asked.rows[y]] = 1 - upset;
  };
  if (tree.has_one_theta()) return compare_under_one_theta(tree.node(0).theta, asked, report);
  climb(tree, asked, [&](int k, const Matrix& left, const Matrix& right) {
    const Model::Node& node = tree.node(k);
    const int first = asked.before(node.first);
    if (left.columns() > 0 && right.columns() > 0)
      compare_sides(left, right, node.theta, [&](int x, int y, double upset) {
        report(first + x, first + left.columns() + y, upset);
      });
    const bool holds_all = left.columns() + right.columns() == std::ssize(asked.places);
    return holds_all ? Matrix() : merged_ranks(left, right, node.theta);
  });
}

}  // namespace

Matrix graded_pairwise(const Model& model, const Chain& grades, std::span<const Item> items) {
  const std::vector<Asked> asked = asked_by_grade(grades, items);
  Matrix beats(items.size(), items.size());
  std::vector<int> better;
  for (std::size_t g = 0; g < grades.size(); ++g) {
    if (asked[g].rows.empty()) continue;
    for (const int winner : better)
      for (const int loser : asked[g].rows) beats[winner][loser] = 1;
    append(better, asked[g].rows);
    if (asked[g].rows.size() > 1) fill_grade(model.restricted_to(grades[g]), asked[g], beats);
  }
  return beats;
}

// From the root down, means[first + r] is the mean final rank of whichever item has rank r in the subtree.
std::vector<double> prior_mean_ranks(const Model& model) {
  std::vector<double> means(model.size());
  std::iota(means.begin(), means.end(), 0);
  std::vector<int> nodes = model.bottom_up();
  std::ranges::reverse(nodes);
  for (const int k : nodes) {
    const Model::Node& node = model.node(k);
    const std::vector<double> merged(means.begin() + node.first, means.begin() + node.last + 1);
    std::fill(means.begin() + node.first, means.begin() + node.last + 1, 0);
    const auto step = [&](int i, int j, double by_left, double by_right) {
      if (by_left > 0) means[node.first + i] += by_left * merged[i + j];
      if (by_right > 0) means[k + 1 + j] += by_right * merged[i + j];
    };
    walk_interleavings(k + 1 - node.first, node.last - k, node.theta, step, [](int) {});
  }
  return means;
}

Matrix graded_ranks(const Model& model, const Chain& grades, std::span<const Item> items) {
  const std::vector<Asked> asked = asked_by_grade(grades, items);
  Matrix ranks(items.size(), model.size());
  for (std::size_t g = 0, better = 0; g < grades.size(); better += grades[g++].size()) {
    if (asked[g].rows.empty()) continue;
    Model tree = model.restricted_to(grades[g]);
    if (tree.size() > 2 && tree.has_one_theta()) tree = balanced(tree.size(), tree.node(0).theta);
    const Matrix within = climb(tree, asked[g], [&](int k, const Matrix& left, const Matrix& right) {
      return merged_ranks(left, right, tree.node(k).theta);
    });
    for (int x = 0; x < within.columns(); ++x)
      for (int r = 0; r < within.rows(); ++r) ranks[asked[g].rows[x]][better + r] = within[r][x];
  }
  return ranks;
}

}  // namespace mallownet

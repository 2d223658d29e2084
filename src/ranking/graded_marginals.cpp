#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/spans.hpp"
#include "ranking/graded.hpp"
#include "ranking/marginal_tables.hpp"
#include "support/sequences.hpp"

// FillQ. Given the grades, each grade is ranked by the tree restricted to its items. One pass up that tree
// carries, for each item asked for, the distribution of its rank within the subtree. A node costs
// O(l r) for each such item below it. A piece with evidence of its own enters as one wide leaf, since the
// rest of the tree sees its items as interchangeable.
namespace mallownet {
namespace {

constexpr double negligible = 1e-300;  // Smaller numbers become 0, since denormal ones are slow.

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

// One grade as the leaves of a tree. A leaf is a single item or a piece.
struct Leaves {
  Group firsts;                // The first item of each.
  std::vector<int> starts{0};  // How many items come before each.
  std::vector<Matrix> ranks;   // As in merged_ranks, for a piece.
  std::vector<int> asked;      // The leaf of each item asked for, ascending.
  std::vector<int> rows;       // Its row in the answer.

  int asked_before(int leaf) const { return count_less(asked, leaf); }
};

// Calls visit(k, left ranks, right ranks) from the bottom up, on the nodes with an item asked for below them.
// It returns the node's own ranks, or none to stop. The result is those of the root.
template <class Visit>
Matrix climb(const Model& tree, Leaves& leaves, Visit visit) {
  std::vector<Matrix> ranks(tree.size() - 1);
  const auto take = [&](int node, int first, int last) {
    const int count = leaves.asked_before(last + 1) - leaves.asked_before(first);
    if (Matrix& known = node == Model::leaf ? leaves.ranks[first] : ranks[node]; known.rows() > 0)
      return std::exchange(known, {});
    Matrix trivial(leaves.starts[last + 1] - leaves.starts[first], count);
    std::ranges::fill(trivial.cells(), 1);
    return trivial;
  };
  for (const int k : tree.bottom_up()) {
    const Model::Node& node = tree.node(k);
    if (leaves.asked_before(node.first) == leaves.asked_before(node.last + 1)) continue;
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
void compare_under_one_theta(double theta, const std::vector<int>& places, Report report) {
  const double q = std::exp(-theta);
  std::vector<double> upset(places.back() - places.front() + 1);
  double sum = 0;
  double q_to_d = 1;
  double q_number = 1;
  for (int d = 1; d < std::ssize(upset) && q_to_d > negligible; ++d) {
    q_to_d *= q;
    sum = q * q * sum + d * q_to_d;
    upset[d] = sum / (q_number * (q_number + q_to_d));
    q_number += q_to_d;
  }
  for (int x = 0; x < std::ssize(places); ++x)
    for (int y = x + 1; y < std::ssize(places); ++y) report(x, y, upset[places[y] - places[x]]);
}

void fill_grade(const Model& model, Leaves& leaves, int first_rank, Marginals& result) {
  const auto report = [&](int x, int y, double upset) {
    result.pairwise[leaves.rows[y]][leaves.rows[x]] = upset;
    result.pairwise[leaves.rows[x]][leaves.rows[y]] = 1 - upset;
  };
  const bool has_ranks = result.rank.rows() > 0;
  bool compares = result.pairwise.rows() > 0 && leaves.asked.front() != leaves.asked.back();
  Model tree = model.restricted_to(leaves.firsts);
  if (compares && tree.has_one_theta() && tree.size() == leaves.starts.back()) {
    compare_under_one_theta(tree.node(0).theta, leaves.asked, report);
    compares = false;
  }
  if (!has_ranks && !compares) return;
  if (tree.size() > 2 && tree.has_one_theta()) tree = balanced(tree.size(), tree.node(0).theta);
  const Matrix ranks = climb(tree, leaves, [&](int k, const Matrix& left, const Matrix& right) {
    const Model::Node& node = tree.node(k);
    const int first = leaves.asked_before(node.first);
    if (compares && left.columns() > 0 && right.columns() > 0)
      compare_sides(left, right, node.theta, [&](int x, int y, double upset) {
        report(first + x, first + left.columns() + y, upset);
      });
    const bool is_done = !has_ranks && left.columns() + right.columns() == int_size(leaves.asked);
    return is_done ? Matrix() : merged_ranks(left, right, node.theta);
  });
  for (int x = 0; x < ranks.columns(); ++x)
    for (int r = 0; r < ranks.rows(); ++r) result.rank[leaves.rows[x]][first_rank + r] = ranks[r][x];
}

// Adds a piece's items to the last leaf, and copies the pairs within it.
void add_piece(const SolvedPiece& piece, Leaves& leaves, Marginals& result) {
  const Marginals& inner = piece.marginals;
  const std::vector<int> rows = rows_of(result, looked_up(piece.items, inner.items));
  append(leaves.rows, rows);
  Matrix& ranks = leaves.ranks.back() = Matrix(inner.rank.columns(), inner.rank.rows());
  for (int x = 0; x < int_size(rows); ++x) {
    for (int r = 0; r < ranks.rows(); ++r) ranks[r][x] = inner.rank[x][r];
    for (int y = 0; y < inner.pairwise.rows(); ++y) result.pairwise[rows[x]][rows[y]] = inner.pairwise[x][y];
  }
}

}  // namespace

Marginals graded_marginals(const Model& model, const Chain& grades, const MarginalQuery& query,
                           std::vector<SolvedPiece> pieces) {
  Marginals result = blank_marginals(model, query);
  const std::vector<int> piece_of = group_of_each(model.size(), transformed(pieces, &SolvedPiece::items));
  std::vector<int> better;  // The rows of the grades so far.
  for (int first_rank = 0; const Group& grade : grades) {
    Leaves leaves;
    for (const Item item : grade) {
      SolvedPiece* piece = piece_of[item] < 0 ? nullptr : &pieces[piece_of[item]];
      if (piece != nullptr && piece->items.front() != item) continue;
      leaves.ranks.emplace_back();
      if (piece != nullptr) {
        add_piece(*piece, leaves, result);
        piece->marginals = {};
      } else if (std::ranges::binary_search(query.items, item)) {
        leaves.rows.push_back(count_less(query.items, item));
      }
      leaves.asked.resize(leaves.rows.size(), int_size(leaves.firsts));
      leaves.firsts.push_back(item);
      leaves.starts.push_back(leaves.starts.back() + (piece == nullptr ? 1 : int_size(piece->items)));
    }
    if (!leaves.rows.empty()) fill_grade(model, leaves, first_rank, result);
    first_rank += int_size(grade);
    if (!query.pairwise) continue;
    for (const int loser : leaves.rows)
      for (const int winner : better) result.pairwise[winner][loser] = 1;
    append(better, leaves.rows);
  }
  return result;
}

Matrix graded_pairwise(const Model& model, const Chain& grades, std::span<const Item> items) {
  return graded_marginals(model, grades, {{items.begin(), items.end()}, false}).pairwise;
}

// From the root down, values[first + r] is the mean value of whichever item has rank r in the subtree.
void average_over_ranks(const Model& model, std::span<double> values) {
  std::vector<int> nodes = model.bottom_up();
  std::ranges::reverse(nodes);
  for (const int k : nodes) {
    const Model::Node& node = model.node(k);
    const std::vector<double> merged(values.begin() + node.first, values.begin() + node.last + 1);
    std::fill(values.begin() + node.first, values.begin() + node.last + 1, 0);
    const auto step = [&](int i, int j, double by_left, double by_right) {
      if (by_left > 0) values[node.first + i] += by_left * merged[i + j];
      if (by_right > 0) values[k + 1 + j] += by_right * merged[i + j];
    };
    walk_interleavings(k + 1 - node.first, node.last - k, node.theta, step, [](int) {});
  }
}

}  // namespace mallownet

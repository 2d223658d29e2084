#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "learn/direct/statistics.hpp"
#include "numeric/spans.hpp"

namespace mallownet {

// One node's log-likelihood, f(theta) = -theta inversions + sum_n weights[n] ln [n]!

struct NodeFit {
  double theta = 0;
  double log_likelihood = 0;
  double information = 0;  ///< -f''
  bool is_identified = true;
};

/// The peak of f in [low, high], by Newton's method from `theta`, with bisection wherever that strays.
NodeFit find_peak(std::span<const double> weights, double inversions, double low, double theta, double high);

// The log-likelihood of partial rankings, node by node. Let h_S(n) count the grades that hold n items of the
// set S, and G_S(theta) = sum_n h_S(n) ln [n]! - voters ln [|S|]!. A node that splits S into L and R, with V
// inversions over all voters, contributes
//
//     f(theta) = -theta V + G_S(theta) - G_L(theta) - G_R(theta).
//
// f need not be concave, so its peak is bracketed on a grid before Newton's method refines it.

/// A function of theta, on the grid.
using Profile = std::array<double, 64>;

struct ItemSet {
  struct Term {
    int n;
    double weight;
  };

  int size;
  std::vector<Term> terms;  ///< G_S = sum of weight * ln [n]!
  Profile ceiling;          ///< G_S, plus its share of what f can gain between grid points.
};

using SetPointer = std::shared_ptr<const ItemSet>;

/// The best tree over a set of items, as an entry in the table of a dynamic program.
struct Subtree {
  SetPointer items;
  double log_likelihood = 0;
  double theta = 0;
  const Subtree* left = nullptr;  ///< A leaf has no sides.
  const Subtree* right = nullptr;
  Item item = 0;  ///< It counts only for a leaf.
};

/// One way to split a set.
struct Split {
  const Subtree* left;
  const Subtree* right;
  double inversions;
  double ceiling = 0;

  double below() const { return left->log_likelihood + right->log_likelihood; }
};

class Objective {
 public:
  explicit Objective(Statistics statistics);

  const Statistics& statistics() const { return statistics_; }
  int items() const { return statistics_.items(); }
  const Matrix& beats() const { return statistics_.beats; }

  /// From h_S(0), ..., h_S(|S|). Sets of one size without ties share a summary.
  SetPointer summarise(std::span<const double> histogram) const;
  const SetPointer& single() const { return untied_[1]; }

  NodeFit fit_node(const ItemSet& whole, const ItemSet& left, const ItemSet& right, double inversions) const;
  /// Under one theta the nodes' terms telescope to those of the set of all items.
  NodeFit fit_mallows(double distance) const { return fit_node(*all_, *single(), *single(), distance); }
  /// Gives `whole` the best of the splits. It fits only those whose ceiling is above the best so far.
  void choose_split(Subtree& whole, std::span<Split> splits) const;

 private:
  SetPointer make_set(int size, std::vector<ItemSet::Term> terms) const;
  // An upper bound on a node's f within the steps beside each grid point.
  Profile ceilings(const ItemSet& whole, const ItemSet& left, const ItemSet& right, double inversions) const;

  Statistics statistics_;
  Profile grid_{};
  std::vector<Profile> log_factorials_;
  std::vector<Profile> slack_;
  std::vector<SetPointer> untied_;
  SetPointer all_;
};

}  // namespace mallownet

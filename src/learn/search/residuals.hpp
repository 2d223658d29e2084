#pragma once

#include "learn/search/surrogate.hpp"

namespace mallownet {

/// How much more often one item beats another, given the rows, than under the model alone.
///
/// The surrogate sees a row only through each item's time. If a comes early, it beats every b more often, and
/// that is the first part. But where a row compares the two, their order is known outright. What the times do
/// not account for is the second part, `of_pairs`, for which the exact likelihood pays theta and the
/// surrogate does not. `in_all` adds the two. Both matrices are over the data's items, and antisymmetric.
class PairResiduals {
 public:
  explicit PairResiduals(const Matrix& densities);

  /// It has the signature of a Surrogate::Visit.
  void add(const RowGraph& graph, double voters, const Beliefs& beliefs);

  const Matrix& of_pairs() const { return of_pairs_; }
  /// Adds the two parts. `times` is of the pass that visited.
  Matrix in_all(const Matrix& times) const;

 private:
  void coarsen(std::span<const double> fine, std::span<double> coarse) const {
    std::ranges::fill(coarse, 0);
    for (std::size_t g = 0, c = 0; g < fine.size(); ++c)
      for (const std::size_t end = std::min(g + stride_, fine.size()); g < end; ++g) coarse[c] += fine[g];
  }

  int stride_;  // These curves are smooth, so they take a coarser grid.
  Matrix densities_;
  Matrix later_;  // P(the item comes after a cell).
  Matrix of_pairs_;
  Matrix beliefs_;             // These belong to the row in hand.
  std::vector<double> leads_;  // P(the item comes earlier there than it would have).
};

}  // namespace mallownet

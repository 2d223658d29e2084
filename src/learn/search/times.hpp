#pragma once

#include <memory>
#include <span>
#include <vector>

#include "learn/candidate.hpp"

// The densities of the items' times. They are those of a ranking so long that it flows like a fluid.
//
// A node with l and r items left gives up its left ones at the rate [l] / [l + r]. With real l and r that is
// a differential equation. If it starts with L of N on the left, then when n are left, the left side holds
//
//     l(n) = ln(1 + E(L) E(n) / E(N)) / theta,    E(x) = exp(theta x) - 1.
//
// Applied from the root down, this says how much of each item is left at each time. Under one theta the
// steps telescope, and an item's time is theta * place plus a standard logistic variable, on a warped clock.
namespace mallownet {

class Densities {
 public:
  Densities(const Candidate& candidate, int cells);

  /// A row for each of the data's items, and a column for each cell of time.
  const Matrix& table() const { return table_; }
  /// The derivative in each theta of a pass over the table that found these `times`.
  std::vector<double> gradient(const Matrix& times) const;

 private:
  void split(int k, Matrix& counts);

  Candidate candidate_;
  Matrix table_;
  // For each node and each edge of the grid: the derivatives of l(n) in n and in theta. Mallows needs none.
  Matrix by_count_;
  Matrix by_theta_;
};

}  // namespace mallownet

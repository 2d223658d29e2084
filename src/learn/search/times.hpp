#pragma once

#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/search/ascend.hpp"
#include "learn/search/surrogate.hpp"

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

/// Logistic times on the grid that is even in rank under Mallows.
class LogisticTimes {
 public:
  LogisticTimes(int items, double theta, int cells);

  /// A row for each cost.
  Matrix densities(std::span<const double> costs) const;
  /// The derivative of a pass in each of the costs that it was made with.
  std::vector<double> gradient(std::span<const double> costs, const Matrix& times) const;

 private:
  std::vector<double> edges_;
  std::vector<double> widths_;  // 1 - exp(-width)
};

/// theta * place, for each item.
std::vector<double> costs_of(const Ranking& order, double theta);

/// A row for each of the data's items.
Matrix densities_of(const Candidate& candidate, int cells);

/// The surrogate's log-likelihood, and its derivative in each theta and then in any noise.
Evaluation evaluate_surrogate(const Surrogate& surrogate, const Candidate& candidate, int cells);

}  // namespace mallownet

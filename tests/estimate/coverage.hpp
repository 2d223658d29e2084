#pragma once

#include <algorithm>
#include <cmath>

#include "mallownet/estimate.hpp"

namespace mallownet {

/// How far estimates lie from the truth, in their own standard errors.
struct Coverage {
  double estimates = 0;
  double within_two = 0;
  double worst = 0;
  double errors = 0;  ///< Their sum.

  void add(double value, double error, double truth) {
    const double miss = std::max(std::abs(value - truth) - 1e-9 * (1 + std::abs(truth)), 0.0);
    ++estimates;
    within_two += miss <= 2 * error;
    worst = std::max(worst, miss == 0 ? 0 : miss / error);
    errors += error;
  }

  /// Cells that are all but certain are easy to cover, so they count only towards the worst.
  void add(const Answer<Marginals>& found, const Marginals& truth) {
    Coverage easy;
    for (Matrix Marginals::*table : {&Marginals::rank, &Marginals::pairwise})
      for (std::size_t cell = 0; cell < (truth.*table).cells().size(); ++cell) {
        const double exact = (truth.*table).cells()[cell];
        (exact > 0.01 && exact < 0.99 ? *this : easy)
            .add((found.value.*table).cells()[cell], (found.standard_error.*table).cells()[cell], exact);
      }
    worst = std::max(worst, easy.worst);
  }

  double share() const { return within_two / estimates; }
};

/// The same statements, each the other way round.
inline PartialOrder reversed(const PartialOrder& order) {
  std::vector<Chain> chains = order.chains();
  for (Chain& chain : chains) std::ranges::reverse(chain);
  std::vector<Report> reports(order.reports().begin(), order.reports().end());
  for (Report& report : reports) std::swap(report.winner, report.loser);
  return PartialOrder(order.size(), chains, reports);
}

}  // namespace mallownet

#pragma once

#include "learn/candidate.hpp"
#include "learn/rows.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// The E step: the data as complete rankings, in expectation.
struct Expectation {
  Statistics statistics;
  Matrix prior;   ///< The pairwise counts if no voter had said anything.
  Matrix scores;  ///< scores[i][t] = the derivative of row i's log-likelihood in theta t, for one voter.
  std::size_t sampled_rows = 0;

  /// The counts, `factor` times as far from the prior. Filled-in pairs echo the model, and dilute what the
  /// voters said. This undoes that, at the price of EM's guarantee.
  Statistics amplified(double factor) const;
};

/// Each row adds its posterior pairwise matrix: exactly if all rows could be done at that cost within
/// `exact_seconds`, or if drawing would be no faster, and else as the mean of exact posterior draws.
Expectation expect(const DistinctRows& rows, const Candidate& current, double exact_seconds,
                   std::uint64_t seed, const Budget& budget = Budget());

}  // namespace mallownet

#pragma once

#include <optional>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/deadline.hpp"
#include "mallownet/fit.hpp"

namespace mallownet {

/// What either method of fitting comes to.
struct Estimated {
  Candidate best;
  FitOutcome outcome;
  std::vector<double> variances{};  ///< For each theta. 0 where it is not identified, NaN where unknown.
  std::optional<EmSummary> em{};
};

/// Direct maximum likelihood, from the statistics of partial rankings.
Estimated fit_directly(const Objective& objective, const FitOptions& options, const Resources& resources,
                       const Deadline& deadline);

/// EM and then local moves, for any partial orders. `beats` counts the comparisons that the rows imply.
Estimated fit_by_em(const Dataset& data, const Matrix& beats, const FitOptions& options,
                    const Resources& resources, const Deadline& deadline);

}  // namespace mallownet

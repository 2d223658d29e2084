#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learn/candidate.hpp"
#include "mallownet/dataset.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// What either method of fitting comes to.
struct Estimated {
  Candidate best;
  FitOutcome outcome;
  std::vector<double> variances{};  ///< For each theta. 0 where it is not identified, NaN where unknown.
  std::optional<EmSummary> em{};
};

/// Direct maximum likelihood, from the statistics of partial rankings.
Estimated fit_directly(const Objective& objective, const FitOptions& options, const Budget& budget);

/// EM and then local moves, for any partial orders. `beats` counts the comparisons that the rows imply.
/// The first model is scored under `resources`, which no clock cuts short.
Estimated fit_by_em(const Dataset& data, const Matrix& beats, const FitOptions& options,
                    const Resources& resources, const Budget& budget);

struct Holdout {
  Dataset training;
  Dataset held_out;
};

/// Sets a random `share` of the voters aside. Voters who share a row can land on either side. Both parts
/// keep the rows' lines. Throws InputError if either would be empty.
Holdout hold_out(const Dataset& data, double share, std::uint64_t seed);

}  // namespace mallownet

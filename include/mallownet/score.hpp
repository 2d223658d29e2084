#pragma once

#include <optional>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/estimate.hpp"

namespace mallownet {

struct ScoreOptions {
  /// Estimates the rows that exact inference cannot solve within the effort, which is that of one row.
  std::optional<EstimateOptions> approximate{};
};

struct Score {
  double log_likelihood = 0;
  double standard_error = 0;       ///< Of the estimates, not of the sample. 0 if every row is exact.
  double observations = 0;         ///< Voters.
  std::size_t estimated_rows = 0;  ///< How many of `rows` are not exact.
  std::vector<Estimate> rows{};    ///< ln P of each row, for one voter.
};

/// The log-likelihood of `data`, which meets the model as Dataset::over says. Equal rows are solved once.
/// Before any work, throws LimitError that names the rows that are out of reach.
Score score(const Model& model, const Dataset& data, const ScoreOptions& options = {},
            const Resources& resources = {});

}  // namespace mallownet

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/estimate.hpp"

namespace mallownet {

struct ScoreOptions {
  /// Estimates the rows that exact inference cannot solve within their share of the effort. Up to three
  /// distinct rows get all of it each, and more share three times that.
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

/// P(cluster | row), with a row for each of the data's and a column for each cluster. A model that is no
/// mixture has one. They are estimates where the rows' likelihoods are.
Matrix memberships(const Model& model, const Dataset& data, const ScoreOptions& options = {},
                   const Resources& resources = {});

// Checks of a model against the data. Both ask what voters drawn from the model would have said to the same
// questions: a statement's items, and the sizes of its groups.

/// Two of the model's items that some statement compares.
struct PairShare {
  Item first;
  Item second;
  double comparisons;
  double observed;  ///< The share of them that the first wins.
  /// Exact unless a statement has ties, whose answers are simulated. NaN if no such answer compared the two.
  double expected;
  double standard_error;  ///< Of `observed`, if the model is right and no voter compares them twice.
};

std::vector<PairShare> pair_shares(const Model& model, const Dataset& data, std::uint64_t seed = 1,
                                   const Resources& resources = {});

struct UsualOptions {
  int draws = 100;  ///< For each distinct set of questions. Each is scored.
  std::uint64_t seed = 1;
  ScoreOptions scoring{};
};

/// The ln P of simulated answers to one row's questions.
struct UsualRow {
  double mean;
  double deviation;
  double tail;  ///< The share of them, with the row itself, that are no more likely than the row: a p-value.
};

/// `scored` is the data's own score under the model.
std::vector<UsualRow> usual_rows(const Model& model, const Dataset& data, const Score& scored,
                                 const UsualOptions& options = {}, const Resources& resources = {});

}  // namespace mallownet

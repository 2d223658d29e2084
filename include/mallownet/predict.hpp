#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/estimate.hpp"

// What a model says of each voter's whole ranking, given what the voter said. Items are the model's, and
// ranks count from 0.
namespace mallownet {

/// Of each item, for a voter who has said nothing.
std::vector<double> expected_ranks(const Model& model);

/// The items by such ranks, best first.
Ranking by_expected_rank(std::span<const double> ranks);

struct PredictOptions {
  int top = 0;  ///< Above 0, it asks for each item's chance of being among so many best.
  std::vector<PartialOrder> events{};
  bool next = false;
  /// Estimates the voters that exact inference cannot answer within their share of the effort, as `score`
  /// does.
  std::optional<EstimateOptions> approximate{};
};

/// A comparison to ask for.
struct Question {
  Item first;
  Item second;
  double probability;  ///< That the first beats the second.
};

struct Expectations {
  std::vector<double> expected_ranks{};
  std::vector<double> top{};
  std::vector<double> events{};    ///< The probability that the voter's ranking obeys each.
  std::vector<double> clusters{};  ///< Of a mixture: the memberships.
};

struct Prediction : Expectations {
  /// The comparison whose answer says most about the ranking. None if the ranking is known. An estimate takes
  /// the two items whose expected ranks are closest.
  std::optional<Question> next{};
  bool exact = true;
  Expectations standard_error{};  ///< It is empty unless `approximate` was set.
};

/// For each row of `data`, which meets the model as Dataset::over says. Equal rows are solved once. Before
/// any work, throws LimitError that names the rows that are out of reach.
std::vector<Prediction> predict(const Model& model, const Dataset& data, const PredictOptions& options = {},
                                const Resources& resources = {});

}  // namespace mallownet

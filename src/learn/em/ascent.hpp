#pragma once

#include <unordered_map>

#include "learn/candidate.hpp"
#include "learn/rows.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// The best model so far by the exact likelihood of arbitrary partial orders. It only ever goes up.
class Ascent {
 public:
  /// Scores `start` whatever the budget, and throws LimitError that names the rows that are out of reach.
  /// Later models are passed over if they cost more than `seconds_each` and far more than the start.
  Ascent(const Dataset& data, Candidate start, double seconds_each, const Resources& resources,
         const Budget& budget);

  const DistinctRows& rows() const { return rows_; }
  const Candidate& best() const { return best_; }
  /// The predicted cost of the best model's likelihood.
  double seconds() const { return best_seconds_; }
  EmSummary& summary() { return summary_; }

  /// -infinity if it is out of reach. While only the order changes, a row that reads as some row did before
  /// is not solved again, and a small move leaves most rows so.
  double log_likelihood(const Ranking& order, const Model& model);
  /// Takes the model if it gains at least `least_gain`. Returns its gain either way.
  double offer(const Ranking& order, const Model& model, double least_gain = 1e-9);
  /// Goes on from the same model, as a member of a wider family.
  void widen_to(Family family) { best_.model = as_family(best_.model, family); }

 private:
  DistinctRows rows_;
  Resources resources_;
  const Budget& budget_;
  Candidate best_;
  double best_seconds_ = 0;
  double last_seconds_ = 0;
  Model remembered_model_;
  std::unordered_map<PartialOrder, RowQuery, OrderHash> remembered_;
  EmSummary summary_;
};

}  // namespace mallownet

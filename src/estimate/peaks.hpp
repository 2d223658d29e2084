#pragma once

#include <vector>

#include "estimate/islands.hpp"

namespace mallownet {

/// The peaks of the posterior that the islands have found.
///
/// A guide is right near its training draws, and foresees any one chain moving away from them. It does not
/// foresee two chains that gain only by moving together. So long chains give the posterior separate peaks,
/// and every run of an island may keep to a minor one. Restarts look for the others: short rounds that start
/// from random rankings.
class Peaks {
 public:
  explicit Peaks(Islands& islands) : islands_(islands) {}

  /// Whether two or more long chains hold most of the items that are in any chain.
  bool are_likely() const;

  /// Notes where each island has ended a round under the true model. Returns the best run of each.
  std::vector<double> add(const Round& round);

  /// Restarts for about `seconds` unless the first restarts all agree. Among long chains it goes on, for up
  /// to `patience`, until enough restarts have been out and several have reached the best peak. Returns false
  /// if not.
  bool restart(double seconds, double patience);

  /// Gives every island training draws from the best peak. In each but the first, half come from the peak
  /// that lies farthest from those of the islands before it.
  void gather();

 private:
  struct Find {
    double log_probability;
    std::vector<Ranking> draws;
    std::vector<double> mean_ranks;
  };

  void measure_again(double particles);

  Islands& islands_;
  std::vector<Find> finds_;  // The best first, and none that is negligible beside it.
};

}  // namespace mallownet

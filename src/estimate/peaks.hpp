#pragma once

#include <vector>

#include "estimate/schools.hpp"

namespace mallownet {

/// The peaks of the posterior that the schools have found.
///
/// A guide is right near its lessons, and foresees any one chain moving away from them. It does not foresee
/// two chains that gain only by moving together. So long chains give the posterior separate peaks, and every
/// run of a school may keep to a minor one. Scouts look for the others: short rounds that start from wild
/// rankings.
class Peaks {
 public:
  explicit Peaks(Schools& schools) : schools_(schools) {}

  /// Whether two or more long chains hold most of the items that are in any chain.
  bool are_likely() const;

  /// Notes where each school has ended a round under the true model. Returns the best run of each.
  std::vector<double> add(const Round& round);

  /// Scouts for about `seconds` unless the first scouts all agree. Among long chains it goes on, for up to
  /// `patience`, until enough scouts have been out and several have reached the best peak. Returns false if
  /// not.
  bool scout(double seconds, double patience);

  /// Gives every school lessons from the best peak. In each but the first, half come from the peak that lies
  /// farthest from those of the schools before it.
  void gather();

 private:
  struct Find {
    double log_probability;
    std::vector<Ranking> draws;
    std::vector<double> mean_ranks;
  };

  void measure_again(double particles);

  Schools& schools_;
  std::vector<Find> finds_;  // The best first, and none that is negligible beside it.
};

}  // namespace mallownet

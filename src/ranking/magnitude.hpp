#pragma once

#include <vector>

#include "mallownet/model.hpp"
#include "ranking/relations.hpp"

namespace mallownet {

/// Roughly where ln P(evidence) lies. Neither end is a proven bound.
struct Magnitude {
  double low;
  double high;
};

/// Guesses from one likely ranking that obeys the evidence. Its penalty, the sum of theta over its
/// inversions, is what the evidence costs by going against the reference. Even evidence that agrees with the
/// reference costs something: an item stays below the b - 1 that must beat it with a probability of about 1 /
/// [b], or more. Under unequal thetas it may need one cheap place among all n items, which has about 1 / [n].
/// Any report may be wrong.
class MagnitudeGuess {
 public:
  /// The relations have no grades.
  explicit MagnitudeGuess(const Relations& relations);

  /// It looks for a likelier ranking until the low end is above `enough`, or for at most so many predicted
  /// seconds.
  Magnitude under(const Model& model, double enough, double seconds) const;

 private:
  Group linked_;
  std::vector<int> winner_counts_;  // By linked item, over the closure.
  std::vector<Group> winners_;      // By linked item: its neighbours in the Hasse diagram.
  std::vector<Group> losers_;
  Ranking start_;
  double reports_;
};

}  // namespace mallownet

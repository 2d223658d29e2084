#pragma once

#include <cstdint>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "numeric/random.hpp"
#include "plan/relations.hpp"

namespace mallownet {

/// The selection sweep on a Beam, under any tree. A state's promise is the penalty that the inversions among
/// its unpicked items are expected to bring, by their frequency in some rough posterior draws.
class SelectionBeam {
 public:
  static constexpr int max_items = 1000;

  SelectionBeam(const Model& model, const Relations& relations, const std::vector<Ranking>& draws);

  double seconds_per_particle() const;
  double bytes_per_particle() const;

  /// The logarithm of an unbiased estimate of P(evidence).
  double run(std::size_t particles, Random& random) const;

 private:
  const Model& model_;
  std::vector<std::vector<std::uint16_t>> parents_;  // By item, as a set in the form of a key.
  Matrix penalty_;                                   // [a][b], paid if a beats b.
  Matrix expected_penalty_;                          // Of each pair, either way round.
  double choices_ = 0;  // The items that may be picked next, summed over the ranks.
};

}  // namespace mallownet

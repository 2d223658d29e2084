#pragma once

#include <vector>

#include "mallownet/model.hpp"
#include "numeric/random.hpp"
#include "plan/relations.hpp"

namespace mallownet {

/// Sequential Monte Carlo over rankings of more and more of the items, under any tree.
///
/// Each item takes a slot that the evidence allows, in proportion to q^(its inversions with those present),
/// and the sum of these is the particle's weight. The named items come first and the order is scattered, so
/// no single item surprises the population. Gibbs moves, which put an item back in afresh, undo the harm of
/// resampling.
class GrowingSampler {
 public:
  GrowingSampler(const Model& model, const Relations& relations);

  double seconds_per_particle() const;
  double bytes_per_particle() const;

  /// The logarithm of an unbiased estimate of P(evidence). `draws`, if given, gets one ranking for each
  /// particle.
  double run(std::size_t particles, Random& random, std::vector<Ranking>* draws = nullptr) const;

 private:
  template <class S>
  class Population;

  const Model& model_;
  const Relations& relations_;
  std::vector<Item> order_;
};

}  // namespace mallownet

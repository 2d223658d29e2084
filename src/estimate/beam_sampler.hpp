#pragma once

#include "estimate/lookahead.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// The insertion sweep on a random sample of its states, for plans without merges.
///
/// Every successor of every particle is formed, and equal ones are added up. Then the promising are kept as they
/// are, and the rest at random with their weights raised to match (Fearnhead and Clifford 2003). So the estimate
/// is unbiased, and tends to the exact answer as the particles cover the states that matter.
class BeamSampler {
 public:
  BeamSampler(const Model& model, const Branch& branch);

  double seconds_per_particle() const { return seconds_per_particle_; }
  double bytes_per_particle() const { return bytes_per_particle_; }

  /// The logarithm of an unbiased estimate of P(evidence).
  double run(std::size_t particles, Random& random) const;

 private:
  std::vector<GuidedStep> steps_;
  double seconds_per_particle_ = 0;
  double bytes_per_particle_ = 0;
};

}  // namespace mallownet

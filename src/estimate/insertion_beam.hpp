#pragma once

#include "estimate/lookahead.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// The insertion sweep on a Beam, for plans without merges. It suits sparse evidence.
class InsertionBeam {
 public:
  InsertionBeam(const Model& model, const Branch& branch);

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

#pragma once

#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "numeric/random.hpp"
#include "plan/ideals.hpp"
#include "plan/plan.hpp"
#include "ranking/relations.hpp"

// The samplers. Each says what a particle costs, and `run` gives the logarithm of an unbiased estimate of
// P(evidence).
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

  /// `draws`, if given, gets one ranking for each particle.
  double run(std::size_t particles, Random& random, std::vector<Ranking>* draws = nullptr) const;

 private:
  template <class S>
  class Population;

  const Model& model_;
  const Relations& relations_;
  std::vector<Item> order_;
};

/// The insertion of one item, and a guess at how promising each outcome is.
struct GuidedStep {
  Step step;
  double theta;
  /// By new bound and position: ln P(the evidence still to come), up to a constant, if that bound were the
  /// only one.
  std::vector<std::vector<float>> promise{};
};

/// One for each item of a branch without merges, after its opening run.
std::vector<GuidedStep> look_ahead(const Model& model, const Branch& branch);

/// The insertion sweep on a Beam, for plans without merges. It suits sparse evidence.
class InsertionBeam {
 public:
  InsertionBeam(const Model& model, const Branch& branch);

  double seconds_per_particle() const { return seconds_per_particle_; }
  double bytes_per_particle() const { return bytes_per_particle_; }

  double run(std::size_t particles, Random& random) const;

 private:
  std::vector<GuidedStep> steps_;
  double seconds_per_particle_ = 0;
  double bytes_per_particle_ = 0;
};

/// The selection sweep on a Beam, under any tree. A state's promise is the penalty that the inversions among
/// its unpicked items are expected to bring, by their frequency in some rough posterior draws.
class SelectionBeam {
 public:
  static constexpr int max_items = 1000;

  SelectionBeam(const Model& model, const Relations& relations, const std::vector<Ranking>& draws);

  double seconds_per_particle() const;
  double bytes_per_particle() const;

  double run(std::size_t particles, Random& random) const;

 private:
  const Model& model_;
  Lattice lattice_;
  SetOps<0> sets_;
  Matrix penalty_;           // [a][b], paid if a beats b.
  Matrix expected_penalty_;  // Of each pair, either way round.
  double choices_ = 0;       // The items that may be picked next, summed over the ranks.
};

}  // namespace mallownet

#pragma once

#include "learn/candidate.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/resources.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// The steps of SASearch for one family: from a model to an order, and from an order to a good model.
/// Any thread may take them.
class Proposals {
 public:
  /// `limit` is for one call of StructByDP, and narrows it if need be.
  Proposals(const Objective& objective, Family family, const Cost& limit, const Budget& budget);

  const Matrix& margins() const { return margins_; }

  /// A random order near the model's own.
  Ranking draw(const Candidate& current, Random& random) const;
  /// For a tree, an order over which the same tree can be built. Otherwise a draw.
  Ranking rearrange(const Candidate& current, Random& random) const;

  Candidate improve(Ranking order, Random& random) const;
  double improve_seconds() const;

 private:
  const Objective& objective_;
  Family family_;
  const Budget& budget_;
  Matrix margins_;
  int widest_;
};

}  // namespace mallownet

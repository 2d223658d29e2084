#pragma once

#include "learn/candidate.hpp"
#include "mallownet/fit.hpp"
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

struct SearchOptions {
  Family family;
  bool keeps_order = false;
  bool keeps_shape = false;
  Cost limit{};  ///< Predicted work, on one thread.
  std::uint64_t seed = 1;
};

struct SearchResult {
  Candidate best;
  FitOutcome outcome;
};

/// The best structure that the limit finds, and never one that is worse than that of `start`, which is a
/// model of the family. The optimum where that is in reach, and else SASearch.
SearchResult search_structure(const Objective& objective, const Candidate& start,
                              const SearchOptions& options, const Budget& budget);

}  // namespace mallownet

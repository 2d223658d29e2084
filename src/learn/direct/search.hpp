#pragma once

#include "learn/candidate.hpp"
#include "mallownet/fit.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/resources.hpp"
#include "numeric/random.hpp"

namespace mallownet {

struct SearchOptions {
  Family family;
  bool keeps_order = false;
  bool keeps_shape = false;  ///< It counts only if the order is kept.
  Cost limit{};              ///< Predicted work, on one thread.
  std::uint64_t seed = 1;
};

struct SearchResult {
  Candidate best;
  FitOutcome outcome;
  double seconds;  ///< Roughly the predicted work that it did.
};

/// The best structure that the limit finds, and never one that is worse than that of `start`, which is a
/// model of the family. The optimum where that is in reach, and else SASearch.
SearchResult search_structure(const Objective& objective, const Candidate& start,
                              const SearchOptions& options, const Budget& budget);

}  // namespace mallownet

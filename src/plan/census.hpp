#pragma once

#include <vector>

#include "plan/ideals.hpp"

// How large a lattice of ideals is, without listing it.
namespace mallownet {

/// Estimates, which are exact on narrow orders.
struct Census {
  double ideals;
  double widest_level;
  /// A few ideals, one after another, each about as likely as any other. There are more from a larger
  /// lattice.
  std::vector<Word> samples{};
};

/// It takes more care the more ideals there are, up to `enough`. Past that it is rough, and has no samples.
Census take_census(const Lattice& lattice, double enough);

}  // namespace mallownet

#pragma once

#include <vector>

#include "plan/ideals.hpp"

// How large a lattice of ideals is, without listing it.
namespace mallownet {

/// The counts are estimates, except on narrow orders, where they are exact.
struct Census {
  double ideals;
  double widest_level;
  /// A few ideals, one after another, each about as likely as any other. There are more from a larger
  /// lattice.
  std::vector<Word> samples{};
};

/// A larger lattice is counted more carefully, since more depends on it. If there are more ideals than
/// `enough`, the count is rough, and there are no samples.
Census take_census(const Lattice& lattice, double enough);

}  // namespace mallownet

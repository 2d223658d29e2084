#pragma once

#include <string>
#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// A model and evidence over named items. A model file is a problem with empty evidence.
struct Problem {
  std::vector<std::string> names;  ///< In reference order.
  Model model;
  PartialOrder evidence;
  /// Stated as `items = N`: the names are 1..N, and match a data set's items by number.
  bool numbered = false;
};

}  // namespace mallownet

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
};

}  // namespace mallownet

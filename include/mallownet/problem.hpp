#pragma once

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"

namespace mallownet {

/// A model, and evidence about a ranking of its items. A model file is a problem with empty evidence.
struct Problem {
  Model model;
  PartialOrder evidence = PartialOrder(model.size());

  const ItemNames& names() const { return model.names(); }
};

}  // namespace mallownet

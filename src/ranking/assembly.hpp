#pragma once

#include <vector>

#include "mallownet/partial_order.hpp"
#include "work/job.hpp"

namespace mallownet {

/// Rankings, put together from draws of independent pieces.
class Assembly {
 public:
  explicit Assembly(std::vector<Ranking> rankings = {}) : rankings_(std::move(rankings)) {}

  /// Within each ranking, puts `items` into the order items[order[0]], items[order[1]], ... of the matching
  /// one of `orders`. If there are no rankings yet, the orders become them.
  void reorder(const Group& items, std::vector<Ranking> orders);

  /// Gives a closed interval without evidence its own order in each ranking.
  void redraw(const Model& model, Item first, Item last, const DrawRequest& request);

  std::vector<Ranking> finish() && { return std::move(rankings_); }

 private:
  std::vector<Ranking> rankings_;
  std::vector<int> ranks_;  // By draw and item, so that a piece costs only its own size.
};

}  // namespace mallownet

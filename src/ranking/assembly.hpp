#pragma once

#include <algorithm>
#include <vector>

#include "mallownet/partial_order.hpp"
#include "ranking/graded.hpp"
#include "ranking/groups.hpp"
#include "work/job.hpp"
#include "work/parallel.hpp"

namespace mallownet {

/// Rankings, put together from draws of independent pieces.
class Assembly {
 public:
  explicit Assembly(std::vector<Ranking> rankings = {}) : rankings_(std::move(rankings)) {}

  /// Within each ranking, puts `items` into the order items[order[0]], items[order[1]], ... of the matching
  /// one of `orders`. If there are no rankings yet, the orders become them.
  void reorder(const Group& items, std::vector<Ranking> orders) {
    if (rankings_.empty()) return rankings_.swap(orders);
    const std::size_t size = rankings_[0].size();
    const bool is_first = ranks_.empty();
    ranks_.resize(rankings_.size() * size);
    for_each_share(rankings_.size(), 0, [&](std::size_t begin, std::size_t end, Random&) {
      std::vector<int> places(items.size());
      for (std::size_t draw = begin; draw < end; ++draw) {
        Ranking& ranking = rankings_[draw];
        int* rank = &ranks_[draw * size];
        for (std::size_t r = 0; is_first && r < size; ++r) rank[ranking[r]] = static_cast<int>(r);
        std::ranges::transform(items, places.begin(), [&](Item item) { return rank[item]; });
        std::ranges::sort(places);
        for (std::size_t i = 0; i < places.size(); ++i)
          rank[ranking[places[i]] = items[orders[draw][i]]] = places[i];
      }
    });
  }

  /// Gives a closed interval without evidence its own order in each ranking.
  void redraw(const Model& model, Item first, Item last, const DrawRequest& request) {
    const Group items = items_between(first, last);
    const Chain prior{items_between(0, last - first)};
    const std::uint64_t seed = Random(~request.seed, first).bits();
    reorder(items, request.likeliest ? prior
                                     : graded_sample(model.restricted_to(items), prior, request.count, seed));
  }

  std::vector<Ranking> finish() && { return std::move(rankings_); }

 private:
  std::vector<Ranking> rankings_;
  std::vector<int> ranks_;  // By draw and item, so that a piece costs only its own size.
};

}  // namespace mallownet

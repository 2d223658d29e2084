#include "estimate/gibbs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace mallownet {

Gibbs::Slots Gibbs::move(Ranking& ranking, Item item, Random& random) {
  const auto fill = [&](Item first, Item last, double theta) {
    std::fill(&tolls_[first], &tolls_[last] + 1, first < item ? theta : -theta);
  };
  model_.for_each_earlier(item, fill);
  model_.for_each_later(item, fill);

  const auto place = ranking.erase(std::ranges::find(ranking, item));
  const auto first = std::find_if(std::reverse_iterator(place), ranking.rend(), [&](Item other) {
                       return relations_.beats(other, item);
                     }).base();
  const auto last =
      std::find_if(place, ranking.end(), [&](Item other) { return relations_.beats(item, other); });
  weights_.assign(1, 0);
  for (auto passed = first; passed != last; ++passed) weights_.push_back(weights_.back() + tolls_[*passed]);

  constexpr double negligible = -40;
  const double top = std::ranges::max(weights_);
  double total = 0;
  for (double& weight : weights_) total += weight = weight - top > negligible ? std::exp(weight - top) : 0;
  for (double& weight : weights_) weight /= total;

  auto slot = first;
  for (double left = random.uniform(); slot != last && (left -= weights_[slot - first]) >= 0;) ++slot;
  const Slots slots{static_cast<int>(first - ranking.begin()), weights_};
  ranking.insert(slot, item);
  return slots;
}

}  // namespace mallownet

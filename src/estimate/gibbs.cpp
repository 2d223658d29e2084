#include "estimate/gibbs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "numeric/spans.hpp"

namespace mallownet {

Gibbs::Slots Gibbs::move(Ranking& ranking, Item item, Random& random) {
  costs_.of_losing(item, losing_);

  const auto place = ranking.erase(std::ranges::find(ranking, item));
  const auto first = std::find_if(std::reverse_iterator(place), ranking.rend(), [&](Item other) {
                       return relations_.beats(other, item);
                     }).base();
  const auto last =
      std::find_if(place, ranking.end(), [&](Item other) { return relations_.beats(item, other); });
  weights_.assign(1, 0);
  for (auto passed = first; passed != last; ++passed) weights_.push_back(weights_.back() - losing_[*passed]);

  to_shares(weights_);
  const Slots slots{static_cast<int>(first - ranking.begin()), weights_};
  ranking.insert(first + random.by_share(weights_), item);
  return slots;
}

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include "estimate/pair_costs.hpp"
#include "numeric/random.hpp"
#include "numeric/spans.hpp"
#include "ranking/relations.hpp"
#include "work/costs.hpp"

namespace mallownet {

/// A Gibbs sampler. A move takes one item out of a ranking, and draws its new place from the posterior given
/// the order of the others. A draw from the posterior stays one, and draws that came from the same particle
/// drift apart. Only one thread may use it.
class Gibbs {
 public:
  Gibbs(const PairCosts& costs, const Relations& relations)
      : costs_(costs), relations_(relations), losing_(costs.model().size()) {}

  static double seconds_per_move(int items) { return costs::gibbs_slot * items; }

  /// Where the item could have gone.
  struct Slots {
    int first_rank;
    std::span<const double> probabilities;  ///< They last until the next move.
  };
  Slots move(Ranking& ranking, Item item, Random& random) {
    costs_.of_losing(item, losing_);

    const auto place = ranking.erase(std::ranges::find(ranking, item));
    const auto first = std::find_if(std::reverse_iterator(place), ranking.rend(), [&](Item other) {
                         return relations_.beats(other, item);
                       }).base();
    const auto last =
        std::find_if(place, ranking.end(), [&](Item other) { return relations_.beats(item, other); });
    weights_.assign(1, 0);
    for (auto passed = first; passed != last; ++passed)
      weights_.push_back(weights_.back() - losing_[*passed]);

    to_shares(weights_);
    const Slots slots{static_cast<int>(first - ranking.begin()), weights_};
    ranking.insert(first + random.by_share(weights_), item);
    return slots;
  }

 private:
  const PairCosts& costs_;
  const Relations& relations_;
  std::vector<double> losing_;
  std::vector<double> weights_;
};

}  // namespace mallownet

#pragma once

#include <span>
#include <vector>

#include "mallownet/model.hpp"
#include "numeric/random.hpp"
#include "ranking/relations.hpp"
#include "work/costs.hpp"

namespace mallownet {

/// Takes one item out of a ranking, and puts it back by its posterior given the order of the others. That
/// leaves a draw of the posterior one, and sets apart draws that share a particle. Only one thread may use
/// it.
class Gibbs {
 public:
  Gibbs(const Model& model, const Relations& relations)
      : model_(model), relations_(relations), tolls_(model.size()) {}

  static double seconds_per_move(int items) { return costs::gibbs_slot * items; }

  /// Where the item could have gone.
  struct Slots {
    int first_rank;
    std::span<const double> probabilities;  ///< They last until the next move.
  };
  Slots move(Ranking& ranking, Item item, Random& random);

 private:
  const Model& model_;
  const Relations& relations_;
  std::vector<double> tolls_;  // By item: what the moving one gains in ln P by passing it on the way down.
  std::vector<double> weights_;
};

}  // namespace mallownet

#pragma once

#include "learn/deadline.hpp"
#include "mallownet/inference.hpp"

// Whatever the ties and theta, the best Mallows centre is the order with the fewest inversions against the
// pairwise counts: Kemeny's.
namespace mallownet {

/// margins[a][b] = beats[a][b] - beats[b][a]
Matrix margins_of(const Matrix& beats);

/// Moves single items to their best places until none gains.
void descend_by_insertions(const Matrix& margins, Ranking& order, const Deadline& deadline);

/// Cuts `order` wherever every item before the cut beats or ties every item after it, which some optimum
/// then obeys too, and puts each piece that `budget` allows in its best order. Returns whether that was all.
bool solve_pieces(const Matrix& margins, Ranking& order, const Cost& budget, const Deadline& deadline);

}  // namespace mallownet

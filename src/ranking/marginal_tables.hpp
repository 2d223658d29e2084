#pragma once

#include "mallownet/inference.hpp"

// Working with tables of marginals. Every query here lists its items, ascending.
namespace mallownet {

/// The same query with its items listed once each, ascending.
MarginalQuery with_items_listed(MarginalQuery query, int items);

Marginals blank_marginals(const Model& model, const MarginalQuery& query);

/// Records the probability that two rows' items are in the opposite order to the reference.
void set_inversion(Marginals& marginals, int row, int other_row, double probability);

/// Items of one grade whose order is independent of the rest, with the marginals of those that are asked for.
struct SolvedPiece {
  Group items;
  Marginals
      marginals;  ///< In the piece's own numbers. It needs ranks if its grade has other items to answer for.
};

/// The closed form for a partial ranking. Within `pieces`, which do not overlap, the order is theirs.
Marginals graded_marginals(const Model& model, const Chain& grades, const MarginalQuery& query,
                           std::vector<SolvedPiece> pieces = {});

/// The rows of `marginals` for `items`.
std::vector<int> rows_of(const Marginals& marginals, const Group& items);

Marginals selected(Marginals marginals, const MarginalQuery& query);

/// Completes `outer`, which was computed as if `members` always kept their reference order. So its row for
/// the j-th member really describes whichever member comes j-th. `inner` says, by its ranks, which that is,
/// and is independent of the rest. So P(x has rank r) = the sum over j of inner.rank[x][j] *
/// outer.rank[j-th][r], and likewise for beating an outsider. Only the rows of the members that `inner` lists
/// are completed.
void spread(Marginals& outer, const Group& members, const Marginals& inner);

}  // namespace mallownet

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

/// Adds weight * `part`, in which the items of `sum` have the numbers `items`.
void add_marginals(Marginals& sum, double weight, const Marginals& part, const Group& items);

}  // namespace mallownet

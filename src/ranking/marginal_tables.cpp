#include "ranking/marginal_tables.hpp"

#include <algorithm>

#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {

MarginalQuery with_items_listed(MarginalQuery query, int items) {
  if (query.items.empty()) query.items = all_items(items);
  sort_unique(query.items);
  misuse_if(query.items.front() < 0 || query.items.back() >= items, "no such item");
  return query;
}

Marginals blank_marginals(const Model& model, const MarginalQuery& query) {
  const std::size_t rows = query.items.size();
  return {query.items, query.rank ? Matrix(rows, model.size()) : Matrix(),
          query.pairwise ? Matrix(rows, rows) : Matrix()};
}

void set_inversion(Marginals& marginals, int row, int other_row, double probability) {
  const auto [early, late] = std::minmax(row, other_row);
  marginals.pairwise[late][early] = std::min(probability, 1.0);
  marginals.pairwise[early][late] = 1 - marginals.pairwise[late][early];
}

std::vector<int> rows_of(const Marginals& marginals, const Group& items) {
  return transformed(items, [&](Item item) { return count_less(marginals.items, item); });
}

void add_marginals(Marginals& sum, double weight, const Marginals& part, const Group& items) {
  const std::vector<int> rows = rows_of(part, items);
  const auto add = [weight](double& cell, double value) { cell = std::min(cell + weight * value, 1.0); };
  for (int i = 0; i < sum.rank.rows(); ++i)
    for (int rank = 0; rank < sum.rank.columns(); ++rank) add(sum.rank[i][rank], part.rank[rows[i]][rank]);
  for (int i = 0; i < sum.pairwise.rows(); ++i)
    for (int j = 0; j < sum.pairwise.rows(); ++j) add(sum.pairwise[i][j], part.pairwise[rows[i]][rows[j]]);
}

}  // namespace mallownet

#include "ranking/marginal_tables.hpp"

#include <algorithm>

#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// result[i] = the sum over j of weights[i][j] * table[rows[j]].
Matrix mixed_rows(const Matrix& weights, const Matrix& table, const std::vector<int>& rows) {
  Matrix result(weights.rows(), table.columns());
  vectorised([&] {
    for (int i = 0; i < result.rows(); ++i)
      for (int j = 0; j < weights.columns(); ++j)
        if (weights[i][j] > 0) add_scaled(result[i], weights[i][j], table[rows[j]]);
  });
  return result;
}

}  // namespace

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

Marginals selected(Marginals marginals, const MarginalQuery& query) {
  if (!query.rank) marginals.rank = {};
  if (marginals.items == query.items) return marginals;
  const std::vector<int> rows = rows_of(marginals, query.items);
  const std::size_t count = rows.size();
  Marginals result{query.items, query.rank ? Matrix(count, marginals.rank.columns()) : Matrix(),
                   query.pairwise ? Matrix(count, count) : Matrix()};
  for (int i = 0; i < result.rank.rows(); ++i)
    std::ranges::copy(marginals.rank[rows[i]], result.rank[i].begin());
  for (int i = 0; i < result.pairwise.rows(); ++i)
    for (std::size_t j = 0; j < count; ++j) result.pairwise[i][j] = marginals.pairwise[rows[i]][rows[j]];
  return result;
}

void spread(Marginals& outer, const Group& members, const Marginals& inner) {
  const std::vector<int> places = rows_of(outer, members);
  const std::vector<int> rows = rows_of(outer, looked_up(members, inner.items));
  if (outer.rank.rows() > 0) {
    const Matrix ranks = mixed_rows(inner.rank, outer.rank, places);
    for (int i = 0; i < ranks.rows(); ++i) std::ranges::copy(ranks[i], outer.rank[rows[i]].begin());
  }
  if (outer.pairwise.rows() == 0) return;

  const int size = outer.pairwise.rows();
  Matrix columns(places.size(), size);

  for (int j = 0; j < columns.rows(); ++j) {
    for (int other = 0; other < size; ++other) columns[j][other] = outer.pairwise[other][places[j]];
  }
  const Matrix wins = mixed_rows(inner.rank, outer.pairwise, places);
  const Matrix losses = mixed_rows(inner.rank, columns, all_items(columns.rows()));
  for (int i = 0; i < wins.rows(); ++i)
    for (int other = 0; other < size; ++other) {
      outer.pairwise[rows[i]][other] = wins[i][other];
      outer.pairwise[other][rows[i]] = losses[i][other];
    }
  for (int i = 0; i < inner.pairwise.rows(); ++i)
    for (int j = 0; j < inner.pairwise.rows(); ++j) outer.pairwise[rows[i]][rows[j]] = inner.pairwise[i][j];
}

}  // namespace mallownet

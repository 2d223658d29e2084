#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/inference.hpp"

// Running inference over the rows of a data set.
namespace mallownet {

struct OrderHash {
  std::size_t operator()(const PartialOrder& order) const;
};

/// A data set's rows with the equal ones merged. The data set must outlive it.
struct DistinctRows {
  explicit DistinctRows(const Dataset& data);

  std::size_t size() const { return rows.size(); }

  std::vector<const Row*> rows;  ///< The first of each kind.
  std::vector<double> voters;
  std::vector<std::size_t> kind_of_row;
};

/// The way to one row's ln P.
struct RowQuery {
  Cost cost{};
  double log_probability = 0;
  std::function<double(const Resources&)> solve{};  ///< Empty once `log_probability` is known.
};

/// Plans one of `rows` rows, and solves it at once if that is about as quick. Otherwise it keeps the plan,
/// unless the plans of so many rows would crowd the memory. The model must outlive it.
RowQuery plan_row(const Model& model, const PartialOrder& order, std::size_t rows,
                  const Resources& resources);

/// The seconds of all, and the memory of the largest.
Cost total_cost(std::span<const RowQuery> rows);

/// Solves those that are still open, as many at once as fit in memory together. Returns the sum over voters.
double solve_rows(std::span<RowQuery> rows, std::span<const double> voters, const Resources& resources);

/// plan(order) of each distinct row. Throws LimitError that names the rows if any of them or their sum is
/// past `resources`.
std::vector<RowQuery> plan_rows(const Dataset& data, const DistinctRows& distinct,
                                const std::function<RowQuery(const PartialOrder&)>& plan,
                                const Resources& resources);

}  // namespace mallownet

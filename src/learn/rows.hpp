#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mallownet/dataset.hpp"
#include "query/priced.hpp"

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

bool is_within(const Cost& cost, const Resources& resources);

/// The seconds of all, and the memory of the largest.
Cost total_cost(std::span<const Priced> rows);

/// Calls task(i) for each cost, as many at once as fit in memory together, and reports the progress.
void run_rows(std::span<const Cost> costs, const Resources& resources,
              const std::function<void(std::size_t)>& task);

/// Solves each row that pricing did not, by solve(i).
void solve_rest(std::span<Priced> rows, const Resources& resources,
                const std::function<double(std::size_t)>& solve);

/// Each row's price. Throws LimitError that names the rows if any of them or their sum is past `resources`.
std::vector<Priced> require_within_reach(const Dataset& data, const DistinctRows& distinct,
                                         const std::function<Priced(const PartialOrder&)>& price,
                                         const Resources& resources);

}  // namespace mallownet

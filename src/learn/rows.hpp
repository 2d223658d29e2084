#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/estimate.hpp"
#include "ranking/groups.hpp"
#include "work/parallel.hpp"

// Running inference over the rows of a data set.
namespace mallownet {

/// A data set's rows with the equal ones merged. The data set must outlive it.
struct DistinctRows {
  explicit DistinctRows(const Dataset& whole);

  std::size_t size() const { return rows.size(); }
  /// Returns the rows with these indices. The result has no `kind_of_row`.
  DistinctRows only(std::span<const std::size_t> kept) const;

  const Dataset* data = nullptr;
  std::vector<const Row*> rows;  ///< The first of each kind.
  std::vector<double> voters;
  std::vector<std::size_t> kind_of_row;  ///< For each of the data's rows, its index in `rows`.

 private:
  DistinctRows() = default;
};

/// Throws LimitError, which names the rows, if any row or their sum is past `resources`.
/// price(i) gives the cost of row i, on any thread. Given the `model`, a refusal points to an estimate if the
/// rows that it names could have one.
std::vector<Cost> price_rows(const DistinctRows& rows, const std::function<Cost(std::size_t)>& price,
                             std::string_view what, const Resources& resources, const Model* model = nullptr);

/// The options for each of so many rows. Up to three get the whole effort, and more share three times that.
std::optional<EstimateOptions> shared_among(std::size_t rows, std::optional<EstimateOptions> options);

/// The result of work(options), under a seed of the row's own. A refusal names the row.
template <class Work>
auto estimate_row(const DistinctRows& rows, std::size_t i, EstimateOptions options, const Work& work) try {
  options.seed = Random(options.seed, i).bits();
  return work(options);
} catch (const LimitError& error) {
  throw LimitError(Place{rows.data->source, rows.rows[i]->line}.text() + ": " + error.what(), error.remedy,
                   error.needed, error.allowed);
}

/// Whether a row is about as quick to solve as to plan, so that it is best solved as it is priced.
bool is_quick(const Cost& cost, const Resources& resources);

/// Roughly what it takes to plan a query, which its Cost leaves out.
double planning_seconds(const PartialOrder& order);

/// Counts the data set's own rows, repeats included, whose scores are estimates.
std::size_t estimated_rows(const DistinctRows& rows, std::span<const Estimate> scores);

/// Chooses and prices a method for each row's ln P, and then runs them all.
class RowPlan {
 public:
  /// The model's item for the data's item i is places[i], or i if there are none. With `approximate`, rows
  /// that would take longer than its effort are estimated. Throws as price_rows does.
  RowPlan(const Model& model, std::span<const Item> places, const DistinctRows& rows,
          const std::optional<EstimateOptions>& approximate, const Resources& resources);

  std::span<const Cost> costs() const { return costs_; }
  bool has_estimates() const { return has_estimates_; }

  /// The predicted seconds of the planning, which the costs leave out.
  double planning() const { return planning_; }
  double seconds() const { return planning_ + total_cost(costs_).seconds; }

  /// Returns each row's ln P for one voter, and may be called once. It runs as many rows at a time as fit in
  /// memory together.
  std::vector<Estimate> solve(const Resources& resources);

 private:
  std::vector<Estimate> values_;
  std::vector<std::function<Estimate(const Resources&)>> open_;  // Empty where the value is known.
  std::vector<Cost> costs_;
  std::atomic<bool> has_estimates_ = false;
  double planning_ = 0;
};

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

#include "numeric/semiring.hpp"
#include "ranking/magnitude.hpp"
#include "ranking/relations.hpp"
#include "work/costs.hpp"
#include "work/job.hpp"

// Which scalar a sweep runs on, and what that costs.
namespace mallownet {

/// How many times longer than in doubles a pass takes in S, as a job's price counts it.
template <class S>
constexpr double slowdown = std::is_same_v<S, Wide> ? costs::wide_pass : 1;

/// The cells of S that fit in the budget beside work that takes `bytes` in doubles.
template <class S>
double spare_cells(const Budget& budget, double bytes) {
  return budget.limit().memory_bytes / sizeof(S) - bytes / sizeof(double);
}

/// What every sweep is planned from: one piece, whose relations have no grades.
struct SweepInput {
  const Model& model;
  const Relations& relations;
  Cost limit;  ///< Planning gives up once the work is known to take more.
};

/// What a sweep takes in doubles.
struct SweepPrice {
  Cost cost;
  double plan_bytes;  ///< The part of that memory which is the same in any scalar.
};

/// Says before a sweep which scalar it will need. Doubles do for an answer whose logarithm is above
/// `least_safe`.
class RangeForecast {
 public:
  RangeForecast(const SweepInput& input, double least_safe, const SweepPrice& price)
      : price_(price), least_safe_log_(least_safe) {
    if (price.cost.seconds < costs::worth_forecasting || !price.cost.fits(input.limit)) return;

    guess_.emplace(input.relations);
  }

  struct Outlook {
    bool starts_wide;
    Cost cost;  ///< It has the memory for Wide, unless doubles are all but sure to do.
  };

  Outlook under(const Model& model) const {
    if (!guess_) return {std::isinf(least_safe_log_), price_.cost};
    const Magnitude magnitude =
        guess_->under(model, least_safe_log_, price_.cost.seconds * costs::forecast_share);
    const bool starts_wide = magnitude.high < least_safe_log_;
    return {starts_wide,
            {price_.cost.seconds * (starts_wide ? costs::wide_pass : 1),
             magnitude.low < least_safe_log_ ? wide_bytes() : price_.cost.memory_bytes}};
  }

  double wide_bytes() const {
    return (price_.cost.memory_bytes - price_.plan_bytes) / sizeof(double) * sizeof(Wide) + price_.plan_bytes;
  }

 private:
  SweepPrice price_;
  double least_safe_log_;
  std::optional<MagnitudeGuess> guess_;  // None if the sweep is too short to be worth one, or will not run.
};

/// The job of attempt(S{}, model, budget), which gives no answer if the range of S is too small. A wrong
/// forecast costs time, and never changes the answer.
template <class Answer, class Attempt>
Job<Answer> job_in_range(const SweepInput& input, double least_safe, const SweepPrice& price,
                         Attempt attempt) {
  RangeForecast forecast(input, least_safe, price);
  const Cost cost = forecast.under(input.model).cost;
  auto run = [forecast = std::move(forecast), attempt = std::move(attempt)](const Model& now,
                                                                            const Budget& budget) {
    const RangeForecast::Outlook outlook = forecast.under(now);
    budget.require_memory(outlook.cost.memory_bytes);
    if (!outlook.starts_wide)
      if (std::optional<Answer> answer = attempt(0.0, now, budget)) return *std::move(answer);
    budget.require_memory(forecast.wide_bytes());
    return attempt(Wide{}, now, budget).value();
  };
  return {cost, std::move(run), price.plan_bytes};
}

}  // namespace mallownet

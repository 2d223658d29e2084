#pragma once

#include <cmath>
#include <functional>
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

/// Gives the least ln P(evidence) that a sweep in doubles gets right under a model. From 0 up, doubles may
/// overflow, and are not tried.
using LeastSafeLog = std::function<double(const Model&)>;

/// What a sweep takes in doubles, and which answers those can hold.
struct SweepPrice {
  Cost cost;
  double plan_bytes;  ///< The part of that memory which is the same in any scalar.
  LeastSafeLog least_safe;

  double wide_bytes() const {
    return (cost.memory_bytes - plan_bytes) / sizeof(double) * sizeof(Wide) + plan_bytes;
  }
};

/// One try at a job, in the scalar S.
template <class S>
struct Attempt {
  const Model& model;
  const Budget& budget;
  double least_safe = -HUGE_VAL;

  /// Returns ln P(evidence) as it is, or throws OutOfRange.
  double checked(double log_probability) const {
    if (std::is_same_v<S, double> && !(log_probability > least_safe)) throw OutOfRange();
    return log_probability;
  }
};

/// Says before a sweep which scalar it will need.
class RangeForecast {
 public:
  RangeForecast(const SweepInput& input, SweepPrice price) : price_(std::move(price)) {
    if (price_.cost.seconds >= costs::worth_forecasting && price_.cost.fits(input.limit))
      guess_.emplace(input.relations);
  }

  struct Outlook {
    double least_safe;
    bool starts_wide;
    Cost cost;  ///< It has the memory for Wide, unless doubles are all but sure to do.
  };

  Outlook under(const Model& model) const {
    const double least_safe = price_.least_safe(model);
    if (!guess_) return {least_safe, least_safe >= 0, price_.cost};
    const Magnitude magnitude = guess_->under(model, least_safe, price_.cost.seconds * costs::forecast_share);
    const bool starts_wide = least_safe >= 0 || magnitude.high < least_safe;
    return {least_safe,
            starts_wide,
            {price_.cost.seconds * (starts_wide ? costs::wide_pass : 1),
             magnitude.low < least_safe ? price_.wide_bytes() : price_.cost.memory_bytes}};
  }

  const SweepPrice& price() const { return price_; }

 private:
  SweepPrice price_;
  std::optional<MagnitudeGuess> guess_;  // None if the sweep is too short to be worth one, or will not run.
};

/// The job of sweep(attempt), in doubles if they are enough, and otherwise in Wide. A wrong forecast costs
/// time, and never changes the answer.
template <class Answer>
Job<Answer> job_in_range(const SweepInput& input, const SweepPrice& price, auto sweep) {
  const RangeForecast forecast(input, price);
  const auto run = [forecast, sweep](const Model& now, const Budget& budget) -> Answer {
    const RangeForecast::Outlook outlook = forecast.under(now);
    budget.require_memory(outlook.cost.memory_bytes);
    try {
      if (!outlook.starts_wide) return sweep(Attempt<double>{now, budget, outlook.least_safe});
    } catch (const OutOfRange&) {  // Wide follows.
    }
    budget.require_memory(forecast.price().wide_bytes());
    return sweep(Attempt<Wide>{now, budget});
  };
  return {forecast.under(input.model).cost, run, price.plan_bytes};
}

/// The same for draws. The mode takes the scalar Best, which has any range.
Job<std::vector<Ranking>> draws_in_range(const SweepInput& input, const DrawRequest& request,
                                         const SweepPrice& price, auto sweep) {
  if (!request.likeliest) return job_in_range<std::vector<Ranking>>(input, price, sweep);
  const auto run = [sweep](const Model& now, const Budget& budget) {
    return sweep(Attempt<Best>{now, budget});
  };
  return {price.cost, run, price.plan_bytes};
}

}  // namespace mallownet

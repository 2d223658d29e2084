#include "sweep/range.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/q_numbers.hpp"

namespace mallownet {

// Within a merge, the steps to come can multiply a weight by as much as the number of interleavings.
double least_safe_log_for(const Plan& plan) {
  double gain = 0;
  for (const Branch& branch : plan)
    for (const Step& step : branch)
      if (step.kind == Step::Kind::merge) gain = std::max(gain, log_interleavings(step.size, step.count, 0));
  return least_safe_log + gain;
}

RangeForecast::RangeForecast(const Relations& relations, double least_safe, const SweepPrice& price,
                             const Cost& limit)
    : price_(price), least_safe_log_(least_safe) {
  if (price.cost.seconds < costs::worth_forecasting || !price.cost.fits(limit)) return;

  guess_.emplace(relations);
}

double RangeForecast::wide_bytes() const {
  return (price_.cost.memory_bytes - price_.plan_bytes) / sizeof(double) * sizeof(Wide) + price_.plan_bytes;
}

RangeForecast::Outlook RangeForecast::under(const Model& model) const {
  if (!guess_) return {std::isinf(least_safe_log_), price_.cost};
  const Magnitude magnitude =
      guess_->under(model, least_safe_log_, price_.cost.seconds * costs::forecast_share);
  const bool starts_wide = magnitude.high < least_safe_log_;
  return {starts_wide,
          {price_.cost.seconds * (starts_wide ? costs::wide_pass : 1),
           magnitude.low < least_safe_log_ ? wide_bytes() : price_.cost.memory_bytes}};
}

}  // namespace mallownet

#include "sweep/range.hpp"

#include <algorithm>
#include <cmath>

namespace mallownet {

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

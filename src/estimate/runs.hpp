#pragma once

#include <array>

#include "estimate/guide.hpp"
#include "mallownet/estimate.hpp"

namespace mallownet {

/// Independent runs behind an estimate. They start from the two ends in turn.
constexpr int run_count = 16;
using ByRun = std::array<double, run_count>;
constexpr End end_of_run(std::size_t run) { return run % 2 == 0 ? from_top : from_bottom; }

struct Mean {
  double value;
  double error;
};

/// Averages over runs. Runs that all miss one region agree with each other, so their spread alone proves
/// nothing. But the two ends miss different regions, so an error is at least half the gap between them.
class RunWeights {
 public:
  /// Each run counts as its estimate of the probability.
  explicit RunWeights(const ByRun& logs = {});

  const ByRun& shares() const { return shares_; }
  /// How many runs of equal weight these are worth.
  double effective_runs() const { return 1 / squares_; }
  Mean mean(const ByRun& values) const;

 private:
  ByRun shares_;

  double squares_ = 0;
  double widening_;
};

/// The logarithm of the runs' mean, from their logarithms. It is biased low by about half its variance.
Estimate pooled(const ByRun& logs);

/// The standard deviation of the logarithms from each end.
std::array<double, 2> spreads(const ByRun& logs);

}  // namespace mallownet

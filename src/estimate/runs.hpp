#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "mallownet/estimate.hpp"
#include "numeric/random.hpp"

// Every estimate is a mean over 16 independent runs. A run gives an unbiased estimate of P(evidence), and
// some rankings, which are unbiased for the posterior when that estimate is their weight.
//
// The error bar has two parts, which add as squares.
//
// What the runs saw. Let run i have the share s_i of the 16 estimates' sum, so that the runs are worth
// n = 1 / sum s_i^2 runs of equal weight. The sample variance gives their mean the relative variance
// (16 / n - 1) / 15. It gives a posterior mean v = sum s_i v_i the variance n / (n - 1) sum s_i^2 (v_i -
// v)^2. Either rests on few runs, so it is widened by Student's factor.
//
// What no run saw. A run drops whatever seems to be worth less than about half a particle, and the runs share
// their guide, so all of them can overlook that much. Its share of the weight is the estimate's resolution.
namespace mallownet {

constexpr int run_count = 16;
using ByRun = std::array<double, run_count>;

struct SamplingRequest {
  double seconds = 0;
  std::size_t draws = 0;  ///< How many rankings each run returns.
  std::uint64_t seed = 1;
  bool for_user = false;  ///< The rankings are the answer, so it is worth making them differ from each other.
  bool may_sweep = true;  ///< A piece is solved exactly if that is about as quick.
  bool retries = true;    ///< A piece whose estimate is in doubt gets more work.
};

/// What a sampler's runs take.
struct SamplerCost {
  Cost setup;
  Cost particle;
  double fewest;  ///< The particles that each run needs.

  Cost least() const {
    return {setup.seconds + run_count * fewest * particle.seconds,
            setup.memory_bytes + run_count * fewest * particle.memory_bytes};
  }
  /// How many particles each run gets, if they all share these seconds. Each run has a fixed share of the
  /// memory, since the result must not depend on the number of threads.
  double particles(double seconds, const Budget& budget) const {
    const double by_memory = (budget.limit().memory_bytes - setup.memory_bytes) / particle.memory_bytes;
    return std::max(std::min(seconds / particle.seconds, by_memory) / run_count, fewest);
  }
};

struct Run {
  double log_probability;
  std::vector<Ranking> draws;
};

/// Why an estimate is not trusted, from the least grave to the most. trust.hpp gives the rule.
enum class Doubt { none, uneven_runs, implausible_evidence };

struct Runs {
  ByRun logs{};
  std::array<std::vector<Ranking>, run_count> draws{};
  double resolution = 0;
  Doubt doubt = Doubt::none;
};

/// Calls make(index, random) for every run, in parallel.
Runs make_runs(std::uint64_t seed, double particles, const std::function<Run(std::size_t, Random&)>& make);

struct Mean {
  double value;
  double error;
};

class RunWeights {
 public:
  explicit RunWeights(const ByRun& logs);

  const ByRun& shares() const { return shares_; }
  /// Whether enough runs carry weight for their scatter to be known.
  bool are_even() const;
  /// ln P(evidence), without the bias of the logarithm.
  Estimate estimate(double resolution) const;
  /// The posterior mean, from each run's own. `unseen` is how far the weight that no run saw could move it.
  Mean mean(const ByRun& values, double unseen) const;

 private:
  ByRun shares_;
  double log_mean_;
  double effective_runs_;
};

}  // namespace mallownet

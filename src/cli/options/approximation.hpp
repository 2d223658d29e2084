#pragma once

#include <string>

#include "cli/options/options.hpp"
#include "mallownet/estimate.hpp"

namespace mallownet::cli {

/// --approximate and its settings.
struct Approximation {
  bool wanted = false;
  EstimateOptions settings;

  void declare(Options& options) {
    options.section("Estimates");
    options.flag("--approximate", wanted,
                 "Estimate by sampling, with standard errors, where exact work is out of reach");
    options.value("--effort", "SECONDS", settings.effort,
                  "Roughly the processor time to spend, over all cores (default 2)");
    options.value("--seed", "S", settings.seed, "The estimate's seed (default 1)");
    options.section("Options");
  }

  /// Runs exact work. If that is refused, the message says that an estimate is to be had.
  template <class Work>
  static auto exactly(const Work& work) try {
    return work();
  } catch (const LimitError& error) {
    throw LimitError(with_advice(error, true));
  }

  std::string label() const {
    return "sequential importance sampling, seed " + std::to_string(settings.seed);
  }
};

}  // namespace mallownet::cli

#pragma once

#include <string>

#include "cli/options/options.hpp"
#include "cli/reports/console.hpp"
#include "mallownet/estimate.hpp"

namespace mallownet::cli {

/// --approximate and its settings.
struct Approximation {
  bool wanted = false;
  EstimateOptions settings;

  /// `own_seed`: the command has --seed already.
  void declare(Options& options, bool own_seed = false) {
    options.section("Estimates");
    options.flag("--approximate", wanted,
                 "Estimate by sampling where the exact answer would take more than the effort");
    options.value("--effort", "SECONDS", settings.effort,
                  "Roughly the processor time to spend, over all cores (default 2)");
    if (!own_seed) options.value("--seed", "S", settings.seed, "The estimate's seed (default 1)");
    options.section("Options");
  }

  /// Runs exact work. If that is refused, the message says that an estimate is to be had.
  template <class Work>
  static auto exactly(const Work& work) try {
    return work();
  } catch (const LimitError& error) {
    throw LimitError(with_advice(error, true));
  }

  static void note_exact() { note("the answer is exact, since that fitted the effort"); }

  std::string label() const {
    return "sequential importance sampling, seed " + std::to_string(settings.seed);
  }
};

}  // namespace mallownet::cli

#pragma once

#include <string>

#include "cli/options/options.hpp"
#include "mallownet/error.hpp"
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
                  "Roughly how long the estimate may take (default 1)");
    options.value("--seed", "S", settings.seed, "The estimate's seed (default 1)");
    options.section("Options");
  }

  std::string label() const {
    return "sequential importance sampling, seed " + std::to_string(settings.seed);
  }
};

/// Runs work, and adds advice if it is refused.
template <class Work>
auto advising(std::string_view advice, Work work) {
  try {
    return work();
  } catch (const LimitError& error) {
    throw LimitError(std::string(error.what()).append("\n  ").append(advice));
  }
}

/// For exact work in a command that has --approximate.
template <class Work>
auto exactly(Work work) {
  return advising(
      "--memory raises the memory limit; --approximate gives an estimate with a standard error instead",
      work);
}

}  // namespace mallownet::cli

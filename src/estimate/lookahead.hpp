#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace mallownet {

/// The insertion of one item, and a guess at how promising each outcome is.
struct GuidedStep {
  Step step;
  double theta;
  /// By new bound and position: ln P(the evidence still to come), up to a constant, if that bound were the
  /// only one.
  std::vector<std::vector<float>> promise{};
};

/// One for each item of a branch without merges, after its opening run.
std::vector<GuidedStep> look_ahead(const Model& model, const Branch& branch);

}  // namespace mallownet

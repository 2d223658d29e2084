#pragma once

#include <span>
#include <vector>

#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// The tasks of the UAI competitions: PR, MAR and MPE.
enum class Task { probability, marginals, most_probable };

struct Solution {
  /// ln P(observations), which is -infinity where they are impossible; nothing else is filled then.
  /// Under `most_probable` it is ln P(assignment), observations included.
  double log_probability = 0;
  std::vector<std::vector<double>> marginals{};  ///< Of every variable, given the observations.
  std::vector<int> assignment{};                 ///< A state for every variable.
};

/// Exact inference on a junction tree. Tables are taken as they are, normalised or not, and no result is
/// lost to underflow or overflow. `known_order`, if given, is an elimination order worth trying.
Solution solve(const Network& network, Task task = Task::probability, const Resources& resources = {},
               std::span<const int> known_order = {});

}  // namespace mallownet

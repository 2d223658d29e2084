#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "mallownet/network.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// The tasks of the UAI competitions: PR, MAR, MPE and MMAP. The last is the likeliest joint state of some
/// query variables, with the others summed out.
enum class Task { probability, marginals, most_probable, marginal_map };
inline constexpr Task all_tasks[] = {Task::probability, Task::marginals, Task::most_probable,
                                     Task::marginal_map};

/// "PR", "MAR", "MPE" or "MMAP".
std::string_view name_of(Task task);

struct Solution {
  /// ln P(observations), which is -infinity where they are impossible; nothing else is filled then.
  /// Under MPE and MMAP it is ln P(assignment), observations included.
  double log_probability = 0;
  std::vector<std::vector<double>> marginals{};  ///< Of every variable, given the observations.
  std::vector<int>
      assignment{};  ///< A state for every variable. Under MMAP it is -1 for all but the queries.
};

/// Exact inference on a junction tree. Tables are taken as they are, normalised or not, and no result is
/// lost to underflow or overflow. `known_order`, if given, is an elimination order worth trying. `queries`
/// are the variables of an MMAP.
Solution solve(const Network& network, Task task = Task::probability, const Resources& resources = {},
               std::span<const int> known_order = {}, std::span<const int> queries = {});

}  // namespace mallownet

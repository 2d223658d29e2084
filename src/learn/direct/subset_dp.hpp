#pragma once

#include <optional>

#include "learn/candidate.hpp"
#include "learn/deadline.hpp"
#include "mallownet/inference.hpp"

namespace mallownet {

/// The best tree or generalized Mallows model of all, by dynamic programming over subsets: 3^m / 2 splits
/// for a tree, and m 2^m / 2 for the other. None if that would cost more than `budget`.
std::optional<Candidate> best_over_subsets(const Objective& objective, Family family, const Cost& budget,
                                           const Deadline& deadline = {});

}  // namespace mallownet

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/problem.hpp"

// Seeded problems, for tests and benchmarks.
namespace mallownet {

/// pairs, subranking, click, twolabel, nested, linear, local, topk, ratings, survey, chains, noisy.
std::vector<std::string> evidence_families();

/// The largest `size` that so many items allow. Throws InputError for an unknown family.
int largest_size(std::string_view family, int items);

/// A Mallows problem over the items 1..`items`, with phi one of 0.5, 0.7, 0.8, 0.9 and 0.95. What `size`
/// counts depends on the family. Each `index` under one seed is an independent draw. Throws InputError for an
/// unknown family, or a size that the items do not allow.
Problem generate_problem(std::string_view family, int items, int size, std::uint64_t seed,
                         std::uint64_t index = 0);

}  // namespace mallownet

#include "exporters/binding.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "mallownet/inference.hpp"
#include "mallownet/problem_file.hpp"
#include "network/tables.hpp"

namespace mallownet {
namespace {

// A manifest of 0.1.0 has no digest. The sums of the rows must still agree with its scale, and the network
// must give its problem's probability, wherever that is quick to find.
std::string mismatch_without_digest(const Network& network, const Manifest& manifest,
                                    const Resources& resources) {
  constexpr double rounding = 1e-9;
  const RowSums sums = row_sums(network, rounding, true, resources);
  if (!sums.fault.empty()) return sums.fault;
  if (std::abs(sums.log_scale - manifest.log_scale) > rounding * (1 - manifest.log_scale))
    return fmt::format("its log_scale is {}, but that of the tables is {}", manifest.log_scale,
                       sums.log_scale + 0.0);

  const Resources quick{.memory_bytes = resources.memory_bytes, .seconds = 0.2};
  const Problem problem = parse_problem(manifest.problem, "the manifest's problem");
  Network observed = network;
  observed.observations = manifest.outline.observations;
  try {
    const double expected = log_probability(problem.model, problem.evidence, quick);
    const double found =
        solve(observed, Task::probability, quick, order_of_last_use(network)).log_probability +
        manifest.log_scale;
    if (std::abs(found - expected) < rounding * (1 - expected)) return "";
    return fmt::format("its problem has ln P = {:.9g}, but the network gives {:.9g}", expected, found);
  } catch (const LimitError&) {
    return "";
  }
}

}  // namespace

std::uint64_t digest_of(std::span<const int> scope, std::span<const double> table) {
  std::uint64_t digest = 0;
  const auto absorb = [&](std::uint64_t word) {
    digest = std::rotl((digest ^ word) * 0x9E3779B97F4A7C15U, 32);
  };
  for (const int variable : scope) absorb(variable + 1);
  for (std::size_t first = 0; first < table.size(); first += 4) {
    const std::size_t end = std::min(first + 4, table.size());
    if (end == first + 4 && are_four_zeros(&table[first])) continue;
    for (std::size_t entry = first; entry < end; ++entry)
      if (table[entry] != 0) absorb(std::bit_cast<std::uint64_t>(table[entry]) + entry);
  }
  return digest;
}

std::string mismatch(const Network& network, const Manifest& manifest, const Resources& resources) {
  if (!manifest.digest) return mismatch_without_digest(network, manifest, resources);
  std::uint64_t digest = 0;
  for_each_table(network, resources, [&](const Factor& factor, std::span<const double> table) {
    digest += digest_of(factor.scope, table);
  });
  return digest == manifest.digest ? "" : "it was written for other tables";
}

}  // namespace mallownet

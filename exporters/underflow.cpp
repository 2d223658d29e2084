#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <optional>

#include "estimate/sampling.hpp"
#include "mallownet/error.hpp"
#include "mallownet/export.hpp"
#include "network/arcs.hpp"
#include "network/tables.hpp"
#include "numeric/semiring.hpp"
#include "work/costs.hpp"

// An entry that underflows takes under 1e-308 from its piece's probability, since every other entry is at
// most 1. That is harmless if the probability is far above it, or if that of the whole mixture is.
namespace mallownet {
namespace {

bool underflows(const Network& network, const std::vector<int>& factors) {
  std::vector<double> table;
  std::feclearexcept(FE_UNDERFLOW);
  return std::ranges::any_of(factors, [&](int factor) {
    fill_table(network, network.factors[factor], table);
    return std::fetestexcept(FE_UNDERFLOW) != 0;
  });
}

// Nothing if the sweep would take longer than `seconds`, or much memory.
std::optional<double> quick_log_probability(const Model& model, const PartialOrder& evidence,
                                            double seconds) {
  return try_log_probability(model, evidence, {.memory_bytes = 4e7, .seconds = seconds});
}

// By Markov's inequality, an unbiased estimate is e^70 times too high with probability under 1e-30.
double log_lower_bound(const Model& model, const PartialOrder& evidence) {
  return unchecked_log_probability(model, evidence, 1, {}) - 70;
}

}  // namespace

void require_no_harmful_underflow(const Problem& problem, const Compiled& compiled) {
  const Network& network = compiled.network;
  const std::vector<bool> bears = bearing_on_evidence(network);
  int variable = 0;
  for (const PieceSummary& piece : compiled.pieces) {
    std::vector<int> factors;
    double entries = 0;
    for (; variable < piece.end_variable; ++variable)
      if (bears[variable])
        factors.push_back(variable), entries += cell_count(network, network.factors[variable].scope);
    const Model& tree =
        problem.model.is_mixture() ? problem.model.clusters()[piece.cluster].model : problem.model;
    const Model model = tree.restricted_to(piece.items);
    const double seconds_to_fill = entries * costs::table_entry;
    const std::optional<double> exact = seconds_to_fill > costs::worth_threads
                                            ? quick_log_probability(model, piece.evidence, seconds_to_fill)
                                            : std::nullopt;
    if (exact > least_safe_log || !underflows(network, factors)) continue;
    if (!exact && log_lower_bound(model, piece.evidence) > least_safe_log) continue;
    if (problem.model.is_mixture() && log_lower_bound(problem.model, problem.evidence) > least_safe_log)
      return;
    throw LimitError(fmt::format(
        "the evidence on the items from {} to {} is so unlikely that table entries below 1e-308 could carry "
        "its probability, and a file would hold them as 0. The probability itself can be computed directly",
        tree.names()[piece.first], tree.names()[piece.last]));
  }
}

}  // namespace mallownet

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>
#include <optional>

#include "estimate/sampling.hpp"
#include "exporters/exporter.hpp"
#include "mallownet/error.hpp"
#include "mallownet/export.hpp"
#include "mallownet/solve.hpp"
#include "network/arcs.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"
#include "numeric/semiring.hpp"
#include "support/sequences.hpp"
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

constexpr double quick_cells = 1e7;
constexpr double most_bits = 1000;  // For one table, leaving room for a solver's sums.

/// Scales some tables evenly, and returns the bits that it moved: as near to `wanted_bits` as they can hold.
double spread(Network& network, std::span<const int> tables, double wanted_bits) {
  double moved_bits = 0;
  double tables_left = tables.size();
  for (int table : tables) {
    const double bits = std::clamp(std::round((wanted_bits - moved_bits) / tables_left--), 0.0, most_bits);
    moved_bits += bits;
    auto& fill = network.factors[table].fill;
    fill = [plain = std::move(fill), scale = std::exp2(bits)](std::span<double> entries) {
      plain(entries);
      for (double& entry : entries) entry *= scale;
    };
  }
  return moved_bits;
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

double rescale(Network& network, bool is_mixture, const std::function<double()>& log_probability) {
  const std::vector<int> states = fixed_states(network);
  double wanted_bits = 0;
  double moved_bits = 0;
  std::vector<int> hard_tables;
  for (const std::vector<int>& variables : components_of(network)) {
    std::vector<int> tables;
    for (int v : variables)
      if (states[v] != hidden && network.variables[v].size > 1) tables.push_back(v);
    if (tables.empty()) continue;
    if (const Network component = subnetwork(network, variables, states);
        min_fill_cells(component, quick_cells) <= quick_cells) {
      wanted_bits -= solve(component).log_probability / std::numbers::ln2;
      moved_bits += spread(network, tables, wanted_bits - moved_bits);
    } else {
      append(hard_tables, tables);
    }
  }
  if (!hard_tables.empty())
    moved_bits += spread(network, hard_tables, -log_probability() / std::numbers::ln2 - moved_bits);
  // A cluster that is not picked keeps all its factors, with nothing small to offset them.
  if (is_mixture && moved_bits > most_bits)
    throw LimitError(
        "a mixture's network can be rescaled only if P(evidence) is above 1e-301, since a solver's sums "
        "would overflow");
  network.bayesian = false;
  return 0 - moved_bits * std::numbers::ln2;
}

}  // namespace mallownet

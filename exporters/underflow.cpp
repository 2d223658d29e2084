#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>
#include <optional>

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

// Every entry is at most 1, so one that underflows to 0 lowers its piece's probability by less than 1e-308.
// That is harmless if the piece, or the whole mixture, has a far larger probability.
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

// By Markov's inequality, an unbiased estimate is e^70 times too high with probability under 1e-30.
double log_lower_bound(const Problem& problem) { return rough_log_probability(problem, 1, {}) - 70; }

constexpr double quick_cells = 1e7;
constexpr double most_bits = 1000;  // The most for one table. It leaves room for a solver's sums.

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

// For each state of the variable whose states are `stride` entries apart, a factor on its entries.
struct StateWeights {
  std::size_t stride;
  std::vector<Wide> weights;
};

std::vector<Wide> weighted_table(const Fill& fill, std::size_t entries, std::span<const StateWeights> all) {
  std::vector<double> plain(entries);
  std::vector<Wide> table(entries);
  const auto* wide_fill = fill.target<WideFill>();
  wide_fill == nullptr ? fill(plain) : wide_fill->fill(plain, table);
  for (std::size_t entry = 0; entry < entries; ++entry) {
    table[entry] += plain[entry];
    for (const auto& [stride, weights] : all) table[entry] *= weights[entry / stride % weights.size()];
  }
  return table;
}

// One constant cannot save a table whose entries span more than a double's range. But the network's product
// stays the same if one table is divided by a function of a variable, and another is multiplied by it. So the
// tables are taken in turn. Each is multiplied by the functions that earlier tables have left at its
// variables. It is then summed over all its variables but the one that is used last, and divided by those
// sums, which are left at that variable. If no later table uses any of its variables, the sum is a constant.
// On a chain this is the scaled forward algorithm.
//
// Each variable is summed in its last table, so the new total is at most 1, and an entry that underflows
// takes less than itself from it. An observed variable keeps only its first state. Returns the logarithm of
// the constants.
double balance(Network& network, std::vector<int> tables) {
  const std::vector<int> states = fixed_states(network);
  // An observed variable's table is taken as early as it can be, so that the later ones follow the evidence.
  std::ranges::stable_sort(tables, {}, [&](int v) {
    const auto parents = parents_of(network.factors[v]);
    return states[v] == hidden || parents.empty() ? v : std::ranges::max(parents);
  });
  std::vector<int> last_use(states.size());
  for (int turn = 0; const int v : tables) {
    for (const int member : network.factors[v].scope) last_use[member] = turn;
    ++turn;
  }

  double log_scale = 0;
  std::vector<std::vector<Wide>> waiting(states.size());
  for (const int v : tables) {
    Factor& factor = network.factors[v];
    if (states[v] != hidden) waiting[v] = {1, 0};
    const int kept = std::ranges::max(factor.scope, {}, [&](int member) { return last_use[member]; });
    const bool all_end = tables[last_use[kept]] == v;
    std::vector<StateWeights> all;
    StateWeights sums{1, std::vector<Wide>(all_end ? 1 : network.variables[kept].size)};
    std::size_t entries = 1;
    for (auto member = factor.scope.rbegin(); member != factor.scope.rend(); ++member) {
      if (!waiting[*member].empty()) all.push_back({entries, std::exchange(waiting[*member], {})});
      if (*member == kept) sums.stride = entries;
      entries *= network.variables[*member].size;
    }
    for (std::size_t entry = 0; const Wide weight : weighted_table(factor.fill, entries, all))
      sums.weights[entry++ / sums.stride % sums.weights.size()] += weight;
    if (all_end) log_scale += log(sums.weights[0]);
    waiting[kept] = sums.weights;
    for (Wide& sum : sums.weights) sum = sum == Wide{} ? sum : 1 / sum;
    all.push_back(std::move(sums));
    factor.fill = [all = std::move(all), fill = std::move(factor.fill)](std::span<double> table) {
      std::ranges::transform(weighted_table(fill, table.size(), all), table.begin(),
                             [](Wide entry) { return static_cast<double>(entry); });
    };
  }
  return log_scale;
}

}  // namespace

double require_no_harmful_underflow(const Problem& problem, const Compiled& compiled, Network* to_scale) {
  const Network& network = compiled.network;
  const std::vector<bool> bears = bearing_on_evidence(network);
  const bool is_open = compiled.kind == NetworkKind::open;
  const bool can_balance = !is_open && !problem.model.is_mixture();
  // The pieces of an open network do not know which comparisons are certain, so it is judged as a whole.
  const std::vector<PieceSummary> whole{{0, problem.model.size() - 1, {}, {}, {}, int_size(bears)}};
  double log_scale = 0;
  int variable = 0;
  for (const PieceSummary& piece : is_open ? whole : compiled.pieces) {
    std::vector<int> factors;
    double entries = 0;
    for (; variable < piece.end_variable; ++variable)
      if (bears[variable]) {
        factors.push_back(variable);
        entries += cell_count(network, network.factors[variable].scope);
      }
    const Model& tree =
        problem.model.is_mixture() ? problem.model.clusters()[piece.cluster].model : problem.model;
    const Problem own = is_open ? problem : Problem{tree.restricted_to(piece.items), piece.evidence};
    // A sweep can show the piece to be safe. It is tried if it is quicker than to fill the tables.
    const Resources quick{.memory_bytes = 4e7, .seconds = entries * costs::table_entry};
    const std::optional<double> exact = quick.seconds > costs::worth_threads
                                            ? try_log_probability(own.model, own.evidence, quick)
                                            : std::nullopt;
    if (exact > least_safe_log || !underflows(network, factors)) continue;
    const double least = exact ? *exact : log_lower_bound(own);
    if (least > least_safe_log) continue;
    if (problem.model.is_mixture() && log_lower_bound(problem) > least_safe_log) break;
    if (can_balance && to_scale != nullptr) {
      const double own_scale = balance(*to_scale, factors);
      log_scale += own_scale;
      if (least - own_scale > least_safe_log) continue;
    }
    throw LimitError(
        fmt::format("the evidence on the items from {} to {} is so unlikely that table entries below 1e-308 "
                    "could carry its probability, and a file would hold them as 0. The probability itself "
                    "can be computed directly",
                    tree.names()[piece.first], tree.names()[piece.last]),
        can_balance && to_scale == nullptr ? Setting::rescale : Setting::none);
  }
  return log_scale;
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
  // Where a cluster is not picked, its observed variables hold for certain, so nothing small offsets their
  // scale.
  if (is_mixture && moved_bits > most_bits)
    throw LimitError(
        "a mixture's network can be rescaled only if P(evidence) is above 1e-301, since a solver's sums "
        "would overflow");
  network.bayesian = false;
  return 0 - moved_bits * std::numbers::ln2;
}

}  // namespace mallownet

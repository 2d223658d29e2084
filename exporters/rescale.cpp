#include "exporters/exporter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mallownet/error.hpp"
#include "mallownet/solve.hpp"
#include "network/arcs.hpp"
#include "network/elimination.hpp"
#include "network/tables.hpp"

namespace mallownet {
namespace {

constexpr double quick_cells = 1e7;
constexpr double most_bits = 1000;  // For one table, leaving room for a solver's sums.

/// Scales some tables evenly, and returns the bits that it moved: as near to `wanted_bits` as they can hold.
double spread(Network& network, std::span<const int> tables, double wanted_bits) {
  double moved_bits = 0;
  auto tables_left = static_cast<double>(tables.size());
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
      hard_tables.insert(hard_tables.end(), tables.begin(), tables.end());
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

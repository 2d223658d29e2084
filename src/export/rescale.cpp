#include "export/rescale.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mallownet {

double rescale(Network& network, double log_probability) {
  constexpr double most_bits = 900;  // For one table, leaving room for a solver's sums.
  const double wanted_bits = std::max(0.0, std::floor(-log_probability / std::numbers::ln2));
  double moved_bits = 0;
  auto tables_left = static_cast<double>(network.observations.size());
  for (const Observation& observation : network.observations) {
    const double bits = std::min(most_bits, std::round((wanted_bits - moved_bits) / tables_left--));
    moved_bits += bits;
    auto& fill = network.factors[observation.variable].fill;
    fill = [plain = std::move(fill), scale = std::exp2(bits)](std::span<double> table) {
      plain(table);
      for (double& entry : table) entry *= scale;
    };
  }
  network.bayesian = false;
  return 0 - moved_bits * std::numbers::ln2;
}

}  // namespace mallownet

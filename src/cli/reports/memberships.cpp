#include "cli/reports/reports.hpp"

#include <algorithm>

namespace mallownet::cli {

std::string format_memberships(const Model& model, std::span<const double> clusters,
                               std::span<const double> standard_errors) {
  if (clusters.empty()) return {};
  const bool exact = std::ranges::all_of(standard_errors, [](double error) { return error == 0; });
  std::vector<std::vector<std::string>> rows{{"cluster", "weight", "P(cluster | evidence)"}};
  for (std::size_t k = 0; k < clusters.size(); ++k)
    rows.push_back({std::to_string(k + 1), fmt::format("{:.6g}", model.clusters()[k].weight),
                    exact ? fmt::format("{:.6g}", clusters[k])
                          : fmt::format("{:.4f}±{:.4f}", clusters[k], standard_errors[k])});
  return '\n' + format_table(rows, "r");
}

}  // namespace mallownet::cli

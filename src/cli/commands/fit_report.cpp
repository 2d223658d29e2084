// The text that fit prints.
#include <algorithm>
#include <cmath>

#include "cli/commands/reports.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

using enum Parameter::Status;

std::string show_theta(const Parameter& parameter) {
  const std::string value = fmt::format("{:.4g}", parameter.value);
  if (parameter.status == unidentified) return value + " (not identified)";
  if (parameter.status != interior) return value + " (at the bound)";
  return std::isnan(parameter.standard_error) ? value
                                              : fmt::format("{} ± {:.2g}", value, parameter.standard_error);
}

std::string show_phi(const Parameter& parameter) {
  const double phi = std::exp(-parameter.value);
  if (std::isnan(parameter.standard_error)) return fmt::format("{:.4g}", phi);
  return fmt::format("{:.4g} ± {:.2g}", phi, phi * parameter.standard_error);
}

std::string show_outcome(const Fit& fit, const FitRequest& request) {
  if (fit.outcome == FitOutcome::out_of_time)
    return "the best so far: it did not converge within --time-limit";
  if (fit.outcome == FitOutcome::out_of_work) return "the best found: a longer --time-limit may improve it";
  if (fit.shrinkage) return "shrunk to predict new voters; --shrink no gives maximum likelihood";
  if (fit.outcome == FitOutcome::converged) return "the search converged; not proven optimal";
  if (!request.structure)
    return fit.model.family() == Family::tree ? "optimal among all trees"
                                              : "optimal among all reference orders";
  return request.structure->family() == Family::tree ? "optimal for the given tree"
                                                     : "optimal for the given reference order";
}

// "a > b > c", over as many lines as it takes.
Grid wrapped_consensus(const Fit& fit) {
  constexpr int widest = 88;
  Grid table{{"consensus", ""}};
  for (const Item item : fit.consensus) {
    const std::string name = format_name(fit.model.names()[item]);
    if (item != fit.consensus.front()) {
      table.back()[1] += " >";
      const bool fits = display_width(table.back()[1]) + display_width(name) + 3 <= widest;
      fits ? table.back()[1].push_back(' ') : table.push_back({"", ""});
    }
    table.back()[1] += name;
  }
  return table;
}

void print_consensus(const Fit& fit) { print("{}\n", to_text(consensus_table(fit))); }

void print_mallows(const Fit& fit) {
  Grid table = fit.rank_intervals.empty() ? wrapped_consensus(fit) : Grid();
  table.push_back({"theta", show_theta(fit.parameters.front())});
  table.push_back({"phi", show_phi(fit.parameters.front())});
  print_text(to_text(table, "l"));
}

void print_stages(const Fit& fit) {
  Grid table{{"stage", "item", "theta", "phi"}};
  for (int k = 0; k < fit.model.size(); ++k) {
    table.push_back({std::to_string(k + 1), fit.model.names()[k]});
    if (k == std::ssize(fit.parameters)) break;
    table.back().insert(table.back().end(), {show_theta(fit.parameters[k]), show_phi(fit.parameters[k])});
  }
  print_text(to_text(table, "rl"));
}

void print_tree(const Fit& fit) {
  constexpr int deepest_outline = 30;
  const Model& tree = fit.model;
  if (tree_depth(tree) <= deepest_outline) {
    std::vector<std::string> labels;
    for (const Parameter& parameter : fit.parameters) labels.push_back("θ = " + show_theta(parameter));
    return print_text(tree_outline(fit.model, labels));
  }
  Grid table{{"left | right", "theta"}};
  for (int k = 0; k + 1 < tree.size(); ++k)
    table.push_back({describe_node(tree, k), show_theta(fit.parameters[k])});
  print_text("The tree is too deep to draw here, so these are its nodes. -o FILE.svg draws it.\n");
  print_text(to_text(table, "l"));
}

std::string show_likelihood(double value, double error) {
  if (std::isnan(value)) return "unknown";
  return error > 0 ? fmt::format("{:.2f} ± {:.2g}", value, error) : fmt::format("{:.4f}", value);
}

void print_structure(const Fit& fit) {
  const Family family = fit.model.family();
  if (family != Family::mallows || !fit.rank_intervals.empty()) print_consensus(fit);
  if (family == Family::mallows) print_mallows(fit);
  if (family == Family::generalized_mallows) print_stages(fit);
  if (family == Family::tree) print_tree(fit);
}

void print_clusters(const Fit& fit) {
  print_consensus(fit);
  for (std::size_t k = 0; k < fit.clusters.size(); ++k) {
    print("{}Cluster {}, with the weight {}\n", k == 0 ? "" : "\n", k + 1, show_theta(fit.weights[k]));
    print_structure(fit.clusters[k]);
  }
}

}  // namespace

void print_fit(const Fit& fit, const FitRequest& request) {
  std::string kind = describe_family(fit.model.family()) + " model";
  if (fit.model.is_mixture()) kind = fmt::format("Mixture of {} {}s", fit.clusters.size(), kind);
  kind[0] = static_cast<char>(std::toupper(kind[0]));
  print("{} of {} items, fitted to {}\n\n", kind, show_count(fit.model.size()),
        counted(fit.observations, "voter"));
  fit.model.is_mixture() ? print_clusters(fit) : print_structure(fit);

  Grid table{{"log-likelihood", show_likelihood(fit.log_likelihood, fit.standard_error)},
             {"BIC", show_likelihood(fit.bic, 2 * fit.standard_error)}};
  if (fit.search && fit.search->estimated_rows > 0)
    table[0][1] += fmt::format(" (an estimate for {} rows)", show_count(fit.search->estimated_rows));
  if (const std::optional<Score>& held = fit.held_out)
    table.push_back({"held out", fmt::format("{} for {} more",
                                             show_likelihood(held->log_likelihood, held->standard_error),
                                             show_count(held->observations))});
  if (fit.model.noise() > 0)
    table.insert(table.begin(), {"noise", fit.noise ? show_theta(*fit.noise)
                                                    : fmt::format("{} (given)", fit.model.noise())});
  table.push_back({"result", show_outcome(fit, request)});
  print("\n{}", to_text(table, "l"));
}

}  // namespace mallownet::cli

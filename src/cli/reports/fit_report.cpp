#include "cli/reports/reports.hpp"

#include <algorithm>
#include <cmath>

#include "cli/reports/console.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/names.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

using Table = std::vector<std::vector<std::string>>;
using enum Parameter::Status;

// An enum's word, where `words` follow its declaration.
std::string word_for(auto value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<int>(value)];
}

std::string show_theta(const Parameter& parameter) {
  const std::string value = fmt::format("{:.4g}", parameter.theta);
  if (parameter.status == unidentified) return value + " (not identified)";
  if (parameter.status != interior) return value + " (at the bound)";
  return std::isnan(parameter.standard_error) ? value
                                              : fmt::format("{} ± {:.2g}", value, parameter.standard_error);
}

std::string show_phi(const Parameter& parameter) {
  const double phi = std::exp(-parameter.theta);
  if (std::isnan(parameter.standard_error)) return fmt::format("{:.4g}", phi);
  return fmt::format("{:.4g} ± {:.2g}", phi, phi * parameter.standard_error);
}

std::string show_outcome(const Fit& fit, const FitOptions& options) {
  if (fit.outcome == FitOutcome::out_of_time)
    return "the best so far: it did not converge within --time-limit";
  if (fit.outcome == FitOutcome::out_of_work) return "the best found: a longer --time-limit may improve it";
  if (fit.outcome == FitOutcome::converged) return "the search converged; not proven optimal";
  if (options.shape) return "optimal for the given tree";
  if (!options.reference.empty()) return "optimal for the given reference order";
  return "optimal among all " +
         word_for(fit.model.family(), {"reference orders", "reference orders", "trees"});
}

// "a > b > c", over as many lines as it takes.
Table wrapped_consensus(const Fit& fit) {
  constexpr int widest = 88;
  Table table{{"consensus", ""}};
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

void print_consensus(const Fit& fit) {
  Table table{{"rank", "item", "expected rank"}};
  if (!fit.rank_intervals.empty())
    table.back().push_back(fmt::format("{:g}% interval", 100 * interval_level));
  for (const Item item : fit.consensus) {
    table.push_back({std::to_string(table.size()), fit.model.names()[item],
                     fmt::format("{:.2f}", fit.expected_ranks[item] + 1)});
    if (fit.rank_intervals.empty()) continue;
    const auto [low, high] = fit.rank_intervals[item];
    table.back().push_back(fmt::format("{} to {}", low + 1, high + 1));
  }
  print_table(table, "rlr");
  print_text("\n");
}

void print_mallows(const Fit& fit) {
  Table table = fit.rank_intervals.empty() ? wrapped_consensus(fit) : Table();
  table.push_back({"theta", show_theta(fit.parameters.front())});
  table.push_back({"phi", show_phi(fit.parameters.front())});
  print_table(table, "l");
}

void print_stages(const Fit& fit) {
  Table table{{"stage", "item", "theta", "phi"}};
  for (int k = 0; k < fit.model.size(); ++k) {
    table.push_back({std::to_string(k + 1), fit.model.names()[k]});
    if (k == std::ssize(fit.parameters)) break;
    table.back().insert(table.back().end(), {show_theta(fit.parameters[k]), show_phi(fit.parameters[k])});
  }
  print_table(table, "rl");
}

void print_tree(const Fit& fit) {
  constexpr int deepest_outline = 30;
  const Model& tree = fit.model;
  if (tree_depth(tree) <= deepest_outline) {
    std::vector<std::string> labels;
    for (const Parameter& parameter : fit.parameters) labels.push_back("θ = " + show_theta(parameter));
    return print_text(tree_outline(fit.model, labels));
  }
  Table table{{"left | right", "theta"}};
  for (int k = 0; k + 1 < tree.size(); ++k)
    table.push_back({describe_node(tree, k), show_theta(fit.parameters[k])});
  print_text("The tree is too deep to draw here, so these are its nodes. -o FILE.svg draws it.\n");
  print_table(table, "l");
}

std::string show_likelihood(double value, double error) {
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

void print_fit(const Fit& fit, const FitOptions& options) {
  const Family family = fit.model.family();
  const std::string kind =
      fit.model.is_mixture()
          ? fmt::format("Mixture of {} {} models", fit.clusters.size(), describe_family(family))
          : word_for(family, {"Mallows", "Generalized Mallows", "Recursive inversion"}) + " model";
  print("{} of {} items, fitted to {} voter{}\n\n", kind, show_count(fit.model.size()),
        show_count(fit.observations), fit.observations == 1 ? "" : "s");
  fit.model.is_mixture() ? print_clusters(fit) : print_structure(fit);

  Table table{{"log-likelihood", show_likelihood(fit.log_likelihood, fit.standard_error)},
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
  table.push_back({"result", show_outcome(fit, options)});
  print_text("\n");
  print_table(table, "l");
}

void print_contest(const Contest& contest) {
  Table table{{contest.is_of_families() ? "family" : "clusters", "parameters", "log-likelihood", "BIC",
               "held out", "against the best", ""}};
  for (const Contest::Entry& entry : contest.entries) {
    const Fit& fit = entry.fit;
    table.push_back({contest.label(table.size() - 1)});
    if (fit.model.family() != fit.family_asked) {
      table.back().insert(table.back().end(), {"-", "-", "-", "-", "-", "not fitted within the limits"});
      continue;
    }
    const bool is_best = &entry == &contest.entries[contest.best];
    const auto show = [&](double value) {
      return fmt::format("{}{:.1f}", fit.standard_error > 0 ? "~" : "", value);
    };
    table.back().insert(table.back().end(),
                        {std::to_string(fit.free_parameters()), show(fit.log_likelihood), show(fit.bic),
                         entry.held_out ? show(entry.held_out->log_likelihood) : "-",
                         is_best || std::isnan(entry.standard_error)
                             ? "-"
                             : fmt::format("{:+.1f} ± {:.1f}", entry.difference, entry.standard_error),
                         is_best               ? "best by BIC"
                         : fit.has_converged() ? ""
                                               : "not converged"});
  }
  print_text("\n");
  print_table(table, "lrrrrrl");
}

}  // namespace mallownet::cli

#include "cli/reports/reports.hpp"

#include <algorithm>
#include <cmath>

#include "cli/reports/console.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/names.hpp"
#include "mallownet/problem_file.hpp"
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
  if (fit.em) return "EM and local moves converged; not proven optimal";
  if (fit.outcome == FitOutcome::converged) return "the search converged; not proven optimal";
  if (options.shape) return "optimal for the given tree";
  if (!options.reference.empty()) return "optimal for the given reference order";
  return "optimal among all " + word_for(options.family, {"reference orders", "reference orders", "trees"});
}

void print_mallows(const Fit& fit) {
  std::vector<std::string> names = fit.model.names().all();
  std::ranges::transform(names, names.begin(), format_name);
  print_table({{"reference", joined(names, " > ")},
               {"theta", show_theta(fit.parameters.front())},
               {"phi", show_phi(fit.parameters.front())}},
              "l");
}

void print_stages(const Fit& fit) {
  Table table{{"rank", "item", "theta", "phi"}};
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

Json model_json(const Model& model) {
  const std::string family = word_for(model.family(), {"mallows", "gmm", "tree"});
  if (model.family() == Family::tree)
    return {{"family", family}, {"tree", format_tree(model)}, {"items", model.names().all()}};
  const std::vector<double> thetas = model.thetas();
  std::vector<double> phis(thetas.size());
  std::ranges::transform(thetas, phis.begin(), [](double theta) { return std::exp(-theta); });
  const auto list = [&](const std::vector<double>& values) {
    return model.family() == Family::mallows ? Json(values.front()) : Json(values);
  };
  return {
      {"family", family}, {"reference", model.names().all()}, {"theta", list(thetas)}, {"phi", list(phis)}};
}

}  // namespace

void print_fit(const Fit& fit, const FitOptions& options) {
  print("{} model of {} items, fitted to {} voter{}\n\n",
        word_for(options.family, {"Mallows", "Generalized Mallows", "Recursive inversion"}),
        show_count(fit.model.size()), show_count(fit.observations), fit.observations == 1 ? "" : "s");
  if (options.family == Family::mallows) print_mallows(fit);
  if (options.family == Family::generalized_mallows) print_stages(fit);
  if (options.family == Family::tree) print_tree(fit);

  Table table{{"log-likelihood", fmt::format("{:.4f}", fit.log_likelihood)},
              {"BIC", fmt::format("{:.4f}", fit.bic)}};
  if (fit.held_out)
    table.push_back({"held out", fmt::format("{:.4f} for {} more", fit.held_out->log_likelihood,
                                             show_count(fit.held_out->observations))});
  table.push_back({"result", show_outcome(fit, options)});
  print_text("\n");
  print_table(table, "l");
}

Json fit_json(const Fit& fit, const Dataset& data) {
  Json parameters = Json::array();
  for (const Parameter& parameter : fit.parameters)
    parameters.push_back(Json::object(
        {{"theta", parameter.theta},
         {"standard_error", parameter.standard_error},
         {"status", word_for(parameter.status, {"interior", "at_zero", "at_maximum", "unidentified"})}}));
  Json json = model_json(fit.model);
  json.update({{"parameters", parameters},
               {"log_likelihood", fit.log_likelihood},
               {"observations", count_json(fit.observations)},
               {"bic", fit.bic},
               {"method", fit.em ? "em" : "direct"},
               {"optimal", fit.outcome == FitOutcome::optimal},
               {"converged", fit.outcome == FitOutcome::optimal || fit.outcome == FitOutcome::converged}});
  if (fit.em) json.update({{"trace", fit.em->trace}, {"sampled_rows", fit.em->sampled_rows}});
  if (fit.held_out)
    json.update({{"holdout_log_likelihood", fit.held_out->log_likelihood},
                 {"holdout_observations", count_json(fit.held_out->observations)}});
  json["notes"] = caveats(fit);
  json["reading"] = reading_json(data);
  return json;
}

}  // namespace mallownet::cli

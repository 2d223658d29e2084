#include "cli/reports/fit_report.hpp"

#include <algorithm>
#include <cmath>

#include "cli/reports/console.hpp"
#include "io/names.hpp"
#include "io/results/tree_drawing.hpp"
#include "mallownet/problem_file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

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

std::string show_items(const Problem& model, Item first, Item last) {
  const std::string name = format_name(model.names[first]);
  return first == last ? name : name + " .. " + format_name(model.names[last]);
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
  std::vector<std::string> names(fit.model.names.size());
  std::ranges::transform(fit.model.names, names.begin(), format_name);
  print_table({{"reference", joined(names, " > ")},
               {"theta", show_theta(fit.parameters.front())},
               {"phi", show_phi(fit.parameters.front())}},
              "l");
}

void print_stages(const Fit& fit) {
  Table table{{"rank", "item", "theta", "phi"}};
  for (std::size_t k = 0; k < fit.model.names.size(); ++k) {
    table.push_back({std::to_string(k + 1), fit.model.names[k]});
    if (k == fit.parameters.size()) break;
    table.back().insert(table.back().end(), {show_theta(fit.parameters[k]), show_phi(fit.parameters[k])});
  }
  print_table(table, "rl");
}

void print_tree(const Fit& fit) {
  constexpr int deepest_outline = 30;
  const Model& tree = fit.model.model;
  if (tree_depth(tree) <= deepest_outline) {
    std::vector<std::string> labels;
    for (const Parameter& parameter : fit.parameters) labels.push_back("θ = " + show_theta(parameter));
    return print_text(tree_outline(fit.model, labels));
  }
  Table table{{"left", "right", "theta"}};
  for (int k = 0; k + 1 < tree.size(); ++k)
    table.push_back({show_items(fit.model, tree.node(k).first, k),
                     show_items(fit.model, k + 1, tree.node(k).last), show_theta(fit.parameters[k])});
  print_text("The tree is too deep to draw here, so these are its nodes. -o FILE.svg draws it.\n");
  print_table(table, "l");
}

std::string first_few(std::vector<std::string> parts) {
  constexpr std::size_t most = 5;
  if (parts.size() <= most) return joined(parts, "; ");
  return fmt::format("{}; and {} more", joined(std::span(parts).first(most), "; "), parts.size() - most);
}

// "theta", or "theta at a .. c | d; e | f".
std::string name_thetas(const Fit& fit, Parameter::Status status) {
  const Model& model = fit.model.model;
  std::vector<std::string> nodes;
  for (int k = 0; k < std::ssize(fit.parameters); ++k)
    if (fit.parameters[k].status == status)
      nodes.push_back(show_items(fit.model, model.node(k).first, k) + " | " +
                      show_items(fit.model, k + 1, model.node(k).last));
  if (nodes.empty()) return "";
  return model.family() == Family::mallows ? "theta" : "theta at " + first_few(nodes);
}

void add_em_caveats(const EmSummary& em, std::vector<std::string>& caveats) {
  if (em.sampled_rows > 0)
    caveats.push_back(
        fmt::format("exact E steps were too slow for {} distinct rows, so EM used exact posterior draws "
                    "for them; the log-likelihood is exact",
                    em.sampled_rows));
  if (em.models_out_of_reach > 0)
    caveats.push_back(
        fmt::format("{} models were passed over as too costly to score exactly", em.models_out_of_reach));
  if (em.errors_from_scores)
    caveats.emplace_back(
        "the standard errors come from the spread of the voters' scores, since the exact Hessian was too "
        "slow");
}

Json model_json(const Fit& fit) {
  const Family family = fit.model.model.family();
  Json json = Json::object({{"family", word_for(family, {"mallows", "gmm", "tree"})}});
  if (family == Family::tree)
    return json.add("tree", format_tree(fit.model.model, fit.model.names))
        .add("items", Json::array(fit.model.names));
  std::vector<double> thetas;
  std::vector<double> phis;
  for (const Parameter& parameter : fit.parameters) {
    thetas.push_back(parameter.theta);
    phis.push_back(std::exp(-parameter.theta));
  }
  json.add("reference", Json::array(fit.model.names));
  if (family == Family::mallows) return json.add("theta", thetas.front()).add("phi", phis.front());
  return json.add("theta", Json::array(thetas)).add("phi", Json::array(phis));
}

}  // namespace

void print_fit(const Fit& fit, const FitOptions& options) {
  print("{} model of {} items, fitted to {} voter{}\n\n",
        word_for(options.family, {"Mallows", "Generalized Mallows", "Recursive inversion"}),
        show_count(fit.model.model.size()), show_count(static_cast<double>(fit.observations)),
        fit.observations == 1 ? "" : "s");
  if (options.family == Family::mallows) print_mallows(fit);
  if (options.family == Family::generalized_mallows) print_stages(fit);
  if (options.family == Family::tree) print_tree(fit);

  Table table{{"log-likelihood", fmt::format("{:.4f}", fit.log_likelihood)},
              {"BIC", fmt::format("{:.4f}", fit.bic)}};
  if (fit.held_out)
    table.push_back({"held out", fmt::format("{:.4f} for {} more", fit.held_out->log_likelihood,
                                             show_count(static_cast<double>(fit.held_out->observations)))});
  table.push_back({"result", show_outcome(fit, options)});
  print_text("\n");
  print_table(table, "l");
}

Json fit_json(const Fit& fit) {
  Json parameters = Json::array();
  for (const Parameter& parameter : fit.parameters)
    parameters.push(Json::object(
        {{"theta", parameter.theta},
         {"standard_error", parameter.standard_error},
         {"status", word_for(parameter.status, {"interior", "at_zero", "at_maximum", "unidentified"})}}));
  Json json = model_json(fit);
  json.add("parameters", parameters)
      .add("log_likelihood", fit.log_likelihood)
      .add("observations", fit.observations)
      .add("bic", fit.bic)
      .add("method", fit.em ? "em" : "direct")
      .add("optimal", fit.outcome == FitOutcome::optimal)
      .add("converged", fit.outcome == FitOutcome::optimal || fit.outcome == FitOutcome::converged);
  if (fit.em) json.add("trace", Json::array(fit.em->trace)).add("sampled_rows", fit.em->sampled_rows);
  if (fit.held_out)
    json.add("holdout_log_likelihood", fit.held_out->log_likelihood)
        .add("holdout_observations", fit.held_out->observations);
  return json.add("notes", Json::array(fit_caveats(fit)));
}

std::vector<std::string> fit_caveats(const Fit& fit) {
  std::vector<std::string> caveats;
  if (const std::string thetas = name_thetas(fit, at_maximum); !thetas.empty())
    caveats.push_back(fmt::format("the likelihood rises without end, so the fit stops at the bound {} for {}",
                                  max_fitted_theta, thetas));
  if (const std::string thetas = name_thetas(fit, at_zero); !thetas.empty())
    caveats.push_back("the voters do not favour the reference order, so the fit is at the bound 0 for " +
                      thetas);
  if (const std::string thetas = name_thetas(fit, unidentified); !thetas.empty())
    caveats.push_back("the data do not identify " + thetas);

  std::vector<std::string> parts;
  for (const Item item : fit.never_compared) parts.push_back(format_name(fit.model.names[item]));
  if (!parts.empty())
    caveats.push_back("no voter compares these items, so their places say nothing of them: " +
                      first_few(parts));
  parts.clear();
  for (const auto& [a, b] : fit.interchangeable)
    parts.push_back(format_name(fit.model.names[a]) + " and " + format_name(fit.model.names[b]));
  if (!parts.empty()) caveats.push_back("the data do not identify the order of " + first_few(parts));
  if (std::ranges::any_of(fit.parameters, [](const Parameter& p) {
        return p.status == interior && std::isnan(p.standard_error);
      }))
    caveats.emplace_back("standard errors are left out, since the limits did not allow for them");
  if (fit.em) add_em_caveats(*fit.em, caveats);
  return caveats;
}

}  // namespace mallownet::cli

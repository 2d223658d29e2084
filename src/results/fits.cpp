// Fitted models, and comparisons of them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "mallownet/problem_file.hpp"
#include "mallownet/results.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

Record parameter_record(const Parameter& parameter, const char* key, const std::string& prefix) {
  return {{key, parameter.value},
          {prefix + "standard_error", parameter.standard_error},
          {prefix + "status", parameter.status}};
}

// The keys of its model file. A mixture's own structure is its clusters.
Record model_record(const Model& model) {
  Record record{{"family", model.family()}};
  if (model.is_mixture()) return record += {{"items", model.names().all()}};
  if (model.family() == Family::tree)
    return record += {{"tree", format_tree(model)}, {"items", model.names().all()}};
  const std::vector<double> thetas = model.thetas();
  const std::vector<double> phis = transformed(thetas, [](double theta) { return std::exp(-theta); });
  const bool is_list = model.family() != Family::mallows;
  return record += {{"reference", model.names().all()},
                    {"theta", is_list ? Value(thetas) : thetas[0]},
                    {"phi", is_list ? Value(phis) : phis[0]}};
}

Record structure_record(const Fit& fit) {
  Record ranks;
  Record intervals;
  for (const Item item : fit.consensus) {
    ranks.emplace_back(fit.model.names()[item], fit.expected_ranks[item] + 1);
    if (fit.rank_intervals.empty()) continue;
    const auto [low, high] = fit.rank_intervals[item];
    intervals.emplace_back(fit.model.names()[item], List{low + 1, high + 1});
  }
  List parameters;
  for (const Parameter& theta : fit.parameters) parameters.emplace_back(parameter_record(theta, "theta", ""));
  Record record = model_record(fit.model);
  record += {{"consensus", fit.model.names().of(fit.consensus)}, {"expected_rank", ranks}};
  if (!intervals.empty()) record += {{"rank_intervals", intervals}};
  return record += {{"parameters", parameters}};
}

}  // namespace

Table consensus_table(const Fit& fit) {
  TableOf<Item> table(fit.consensus);
  table.columns.push_back({"rank", "rank", [](std::size_t place) { return place + 1; }, "{}"});
  table.add("item", "item", [&](Item item) { return fit.model.names()[item]; });
  table.add(
      "expected_rank", "expected rank", [&](Item item) { return fit.expected_ranks[item] + 1; }, "{:.2f}");
  if (fit.rank_intervals.empty()) return table;
  table.add(
      "low", fmt::format("{:g}% interval", 100 * interval_level),
      [&](Item item) { return fit.rank_intervals[item].low + 1; }, "{}");
  table
      .add(
          "high", " to ", [&](Item item) { return fit.rank_intervals[item].high + 1; }, "{}")
      .continues = true;
  return table;
}

Table parameters_table(const Fit& fit) {
  struct Named : Parameter {
    std::string name;
  };
  std::vector<Named> rows;
  const auto add_thetas = [&](const std::string& owner, const Fit& tree) {
    const bool is_only = tree.model.family() == Family::mallows;
    for (int k = 0; k < std::ssize(tree.parameters); ++k)
      rows.push_back(
          {tree.parameters[k], owner + (is_only ? "theta" : "theta " + describe_node(tree.model, k))});
  };
  if (fit.clusters.empty()) add_thetas("", fit);
  for (std::size_t k = 0; k < fit.clusters.size(); ++k) {
    const std::string owner = fmt::format("cluster {}: ", k + 1);
    rows.push_back({fit.weights[k], owner + "weight"});
    add_thetas(owner, fit.clusters[k]);
  }
  if (fit.noise) rows.push_back({*fit.noise, "noise"});

  TableOf table(std::move(rows));
  table.add("parameter", &Named::name);
  table.add("value", &Named::value);
  table.add("standard_error", &Named::standard_error);
  table.add("status", &Named::status);
  return table;
}

Table comparison_table(const ModelComparison& comparison) {
  using Entry = ModelComparison::Entry;
  TableOf<Entry> table(comparison.entries);
  // A family that the limits did not allow for has no figures of its own.
  const auto add_figure = [&](const char* key, const char* heading, auto get,
                              const char* pattern) -> Column& {
    return table.add(
        key, heading, [get](const Entry& entry) { return entry.is_fitted() ? Value(get(entry)) : NAN; },
        pattern);
  };
  const bool of_families = comparison.is_of_families();
  table.add("family", of_families ? "family" : "", [](const Entry& e) { return e.fit.family_asked; });
  table.add(
      "clusters", of_families ? "" : "clusters",
      [](const Entry& e) { return std::max<std::size_t>(e.fit.clusters.size(), 1); }, "{}");
  table.add("fitted", &Entry::is_fitted);
  add_figure(
      "parameters", "parameters", [](const Entry& e) { return e.fit.free_parameters(); }, "{}");
  add_figure(
      "log_likelihood", "log-likelihood", [](const Entry& e) { return e.fit.log_likelihood; }, "{:.1f}");
  add_figure(
      "standard_error", " ± ", [](const Entry& e) { return e.fit.standard_error; }, "{:.2g}")
      .continues = true;
  add_figure(
      "bic", "BIC", [](const Entry& e) { return e.fit.bic; }, "{:.1f}");
  table.add("converged", [](const Entry& e) { return e.is_fitted() && e.fit.has_converged(); });
  add_figure(
      "holdout_log_likelihood", "held out",
      [](const Entry& e) { return e.held_out ? e.held_out->log_likelihood : NAN; }, "{:.1f}");
  add_figure("holdout_difference", "against the best", std::mem_fn(&Entry::difference), "{:+.1f}");
  add_figure("holdout_difference_error", " ± ", std::mem_fn(&Entry::standard_error), "{:.1f}").continues =
      true;
  table.add("", "result", [&](const Entry& e) {
    if (!e.is_fitted()) return "not fitted within the limits";
    if (&e.fit == &comparison.best_fit()) return "best by BIC";
    return e.fit.has_converged() ? "" : "not converged";
  });
  return table;
}

Record to_record(const Fit& fit, bool lists_clusters) {
  Record record = structure_record(fit);
  List clusters;
  for (std::size_t k = 0; k < fit.clusters.size(); ++k)
    clusters.emplace_back(parameter_record(fit.weights[k], "weight", "weight_") +
                          structure_record(fit.clusters[k]));
  if (clusters.empty() && lists_clusters)
    clusters.emplace_back(Record{{"weight", 1}, {"weight_standard_error", 0}} + record);
  if (!clusters.empty()) record += {{"clusters", clusters}};
  if (fit.noise) {
    record += parameter_record(*fit.noise, "noise", "noise_");
  } else if (fit.model.noise() > 0) {
    record += {{"noise", fit.model.noise()}};
  }
  record += to_record(Score{fit.log_likelihood, fit.standard_error, fit.observations,
                            fit.search ? fit.search->estimated_rows : 0});
  record += {{"bic", fit.bic},
             {"method", fit.search ? "search" : "direct"},
             {"optimal", fit.outcome == FitOutcome::optimal},
             {"converged", fit.has_converged()},
             {"shrunk", fit.shrinkage.has_value()},
             {"notes", caveats(fit)}};
  if (fit.shrinkage)
    record +=
        {{"shrinkage_gain", fit.shrinkage->gain}, {"shrinkage_gain_error", fit.shrinkage->standard_error}};
  if (fit.search) record += {{"trace", fit.search->trace}};
  if (fit.held_out)
    for (auto& [key, value] : to_record(*fit.held_out))
      record.emplace_back("holdout_" + key, std::move(value));
  return record;
}

}  // namespace mallownet

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/reports/reports.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::cli {
namespace {

Json consensus_json(const Fit& fit) {
  Json::object_t ranks;
  Json::object_t intervals;
  for (const Item item : fit.consensus) {  // No search for a key that is there already.
    ranks.push_back({fit.model.names()[item], fit.expected_ranks[item] + 1});
    if (fit.rank_intervals.empty()) continue;
    const auto [low, high] = fit.rank_intervals[item];
    intervals.push_back({fit.model.names()[item], Json::array({low + 1, high + 1})});
  }
  Json json{{"consensus", fit.model.names().of(fit.consensus)}, {"expected_rank", ranks}};
  if (!intervals.empty()) json["rank_intervals"] = intervals;
  return json;
}

Json model_json(const Model& model) {
  const std::string_view family = name_of(model.family());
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

// A mixture's own structure is its clusters.
Json structure_json(const Fit& fit) {
  Json json = fit.model.is_mixture()
                  ? Json{{"family", name_of(fit.model.family())}, {"items", fit.model.names().all()}}
                  : model_json(fit.model);
  json.update(consensus_json(fit));
  json["parameters"] = Json::array();
  for (const Parameter& parameter : fit.parameters)
    json["parameters"].push_back(Json::object({{"theta", parameter.theta},
                                               {"standard_error", parameter.standard_error},
                                               {"status", name_of(parameter.status)}}));
  return json;
}

Json clusters_json(const Fit& fit) {
  Json list = Json::array();
  for (const Fit& cluster : fit.model.is_mixture() ? std::span(fit.clusters) : std::span(&fit, 1)) {
    const Parameter weight =
        fit.model.is_mixture() ? fit.weights[list.size()] : Parameter{1, 0, Parameter::Status::interior};
    list.push_back({{"weight", weight.theta}, {"weight_standard_error", weight.standard_error}});
    list.back().update(structure_json(cluster));
  }
  return list;
}

}  // namespace

Json fit_json(const Fit& fit, const FitOptions& options, const Dataset& data, bool lists_clusters) {
  Json json = structure_json(fit);
  if (lists_clusters) json["clusters"] = clusters_json(fit);
  if (fit.model.noise() > 0) json["noise"] = fit.model.noise();
  if (fit.noise)
    json.update(
        {{"noise_standard_error", fit.noise->standard_error}, {"noise_status", name_of(fit.noise->status)}});
  json.update({{"log_likelihood", fit.log_likelihood},
               {"observations", count_json(fit.observations)},
               {"bic", fit.bic},
               {"method", fit.search ? "search" : "direct"},
               {"optimal", fit.outcome == FitOutcome::optimal},
               {"converged", fit.has_converged()}});
  if (options.approximate)
    json.update({{"estimate", fit.standard_error > 0},
                 {"standard_error", fit.standard_error},
                 {"estimated_rows", fit.search ? fit.search->estimated_rows : 0}});
  if (fit.search) json["trace"] = fit.search->trace;
  if (fit.held_out && options.approximate) json["holdout_standard_error"] = fit.held_out->standard_error;
  if (fit.held_out)
    json.update({{"holdout_log_likelihood", fit.held_out->log_likelihood},
                 {"holdout_observations", count_json(fit.held_out->observations)}});
  json["notes"] = caveats(fit);
  json["reading"] = reading_json(data);
  return json;
}

Json contest_json(const Contest& contest) {
  Json entries = Json::array();
  for (const Contest::Entry& entry : contest.entries) {
    const Fit& fit = entry.fit;
    const bool is_fitted = fit.model.family() == fit.family_asked;
    Json& json = entries.emplace_back(Json{{"family", name_of(fit.family_asked)},
                                           {"clusters", std::max<std::size_t>(fit.clusters.size(), 1)},
                                           {"fitted", is_fitted}});
    if (!is_fitted) continue;
    json.update({{"parameters", fit.free_parameters()},
                 {"log_likelihood", fit.log_likelihood},
                 {"standard_error", fit.standard_error},
                 {"bic", fit.bic},
                 {"converged", fit.has_converged()},
                 {"holdout_log_likelihood", entry.held_out ? entry.held_out->log_likelihood : NAN},
                 {"holdout_difference", entry.difference},
                 {"holdout_difference_error", entry.standard_error}});
  }
  return entries;
}

}  // namespace mallownet::cli

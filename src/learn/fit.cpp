#include "mallownet/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "estimate/sampling.hpp"
#include "learn/methods.hpp"
#include "learn/search/surrogate_search.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/problem_keys.hpp"
#include "mallownet/score.hpp"
#include "numeric/q_numbers.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void require_pair_tables(const Dataset& data, double tables, const Resources& resources) {
  const int m = data.names.size();
  resources.require({.memory_bytes = tables * sizeof(double) * m * m},
                    fmt::format("{}: counting the pairs of {} items", data.source, show_count(m)));
}

Parameter parameter_of(double value, double variance, double lowest = 0, double highest = max_fitted_theta) {
  using enum Parameter::Status;
  if (value <= lowest && variance != 0) return {value, NAN, at_zero};
  if (value >= highest) return {value, NAN, at_maximum};
  if (variance == 0) return {value, NAN, unidentified};
  return {value, std::sqrt(variance), interior};
}

// What the model and its variances alone say.
Fit describe(Model model, std::span<const double> variances, double voters) {
  Fit result{.model = std::move(model), .observations = voters};
  result.family_asked = result.model.family();
  result.expected_ranks = expected_ranks(result.model);
  result.consensus = by_expected_rank(result.expected_ranks);
  for (const double theta : result.model.thetas())
    result.parameters.push_back(parameter_of(theta, variances[result.parameters.size()]));
  for (const Cluster& cluster : result.model.clusters()) {
    result.clusters.push_back(describe(cluster.model, variances, cluster.weight * voters));
    variances = variances.subspan(result.clusters.back().parameters.size());
  }
  return result;
}

// Let theta be z standard errors above 0. Then each place of m items is open by a variance of about m^3 / (12
// z^2), and fitting the open places to chance adds 1 to z^2 for each. The error covers that bias too.
void allow_for_fitted_order(Fit& fit) {
  if (fit.model.is_mixture()) {
    for (std::size_t k = 0; k < fit.clusters.size(); ++k) {
      allow_for_fitted_order(fit.clusters[k]);
      if (fit.model.family() == Family::mallows) fit.parameters[k] = fit.clusters[k].parameters[0];
    }
    return;
  }
  if (fit.model.family() != Family::mallows) return;
  Parameter& parameter = fit.parameters[0];
  const double m = fit.model.size();
  const double z = parameter.value / parameter.standard_error;
  const double open_places = (m - 1) / (1 + 12 * z * z / (m * m * m));
  const double bias = z - std::sqrt(std::max(z * z - open_places, 0.0));  // In errors.
  parameter.standard_error *= std::hypot(1, bias);
  fit.overstates_theta = bias > 1;
}

Fit summarise(const Dataset& data, const FitOptions& options, const Estimated& estimated,
              const Matrix& beats) {
  const Candidate& best = estimated.best;
  const Variances& variances = estimated.variances;
  Fit result = describe(best.model.with_names(data.names.of(best.order)), variances.of_thetas, data.voters());
  result.family_asked = options.family;
  result.log_likelihood = best.log_likelihood;
  result.standard_error = estimated.standard_error;
  result.has_fixed_order = !options.reference.empty();
  result.outcome = estimated.outcome;
  result.search = estimated.search;
  if (options.fits_noise)
    result.noise =
        parameter_of(best.model.noise(), variances.of_noise, least_fitted_noise, most_fitted_noise);
  for (const Cluster& cluster : best.model.clusters())
    result.weights.push_back(parameter_of(cluster.weight, variances.of_weights[result.weights.size()]));
  for (const Row& row : data.rows)
    result.reports_per_voter += count_of(row.order.reports()) * row.count / result.observations;
  result.bic = static_cast<double>(result.free_parameters()) * std::log(result.observations) -
               2 * result.log_likelihood +
               2 * (options.clusters - 1) * log_q_falling(beats.rows(), beats.rows(), 0);
  if (!result.has_fixed_order) allow_for_fitted_order(result);
  note_open_order(result, best.order, beats);
  return result;
}

Fit fit_all(const Dataset& data, const FitOptions& options, const Resources& resources) {
  const Budget budget = Budget::by_the_clock(resources, options.time_limit);
  std::optional<Candidate> start;
  if (options.start) start = candidate_for(data, options.start->with_noise(first_noise(options)));
  std::optional<Statistics> statistics = options.method == FitMethod::search ? std::nullopt : reduce(data);
  if (statistics && options.clusters == 1) {
    const Objective objective(std::move(*statistics));
    return summarise(data, options, fit_directly(objective, start, options, budget), objective.beats());
  }
  if (!statistics && options.method == FitMethod::direct) {
    const Row& row = *std::ranges::find_if(data.rows, [](const Row& r) { return !r.order.grades(); });
    Place{data.source, row.line}.fail(
        "this row is not a partial ranking of all the items, so it needs the search, not the direct method");
  }
  require_pair_tables(data, 5, resources);
  const Matrix beats = statistics ? std::move(statistics->beats) : implied_comparisons(data);
  if (!start) start = first_guess(beats, options);
  const Budget untimed(resources);
  const auto method = options.clusters > 1 ? fit_mixture : fit_by_search;
  return summarise(data, options, method(DistinctRows(data), *start, options, untimed.share(0), budget),
                   beats);
}

void require_suited(const Dataset& data, const FitOptions& options) {
  if (options.clusters < 1) throw InputError("a model has at least 1 cluster");
  if (options.clusters > 1 && !options.reference.empty())
    throw InputError("clusters differ in their orders, so a mixture takes no fixed order or tree");
  if (options.start && std::ssize(options.start->clusters()) > (options.clusters > 1 ? options.clusters : 0))
    throw std::invalid_argument("the start has too many clusters");
  checked_noise({options.noise, {"the noise"}});
  const auto noisy =
      std::ranges::find_if(data.rows, [](const Row& row) { return !row.order.reports().empty(); });
  if (noisy != data.rows.end() && first_noise(options) == 0)
    Place{data.source, noisy->line}.fail("this row holds reports, so the fit needs a noise", Setting::noise);
  if (noisy == data.rows.end() && first_noise(options) > 0)
    Place{data.source}.fail("noise is about reports on pairs, and no row holds any");
}

}  // namespace

void FitOptions::keep(const Model& structure, const Dataset& data) {
  reference = candidate_for(data, structure).order;
  if (structure.family() != Family::tree) return;
  if (family != Family::tree)
    throw InputError(
        "a fixed tree needs the family tree; the other families can keep only a reference order");
  shape = structure;
}

Candidate candidate_for(const Dataset& data, const Model& model) {
  return {places_in(data.matches_in(model.names())), model.with_names(ItemNames(model.size()))};
}

FitOptions checked(const Dataset& data, FitOptions options, const Resources& resources) {
  const int m = data.names.size();
  if (options.shape && !options.shape->names().is_numbered()) {
    const Ranking leaves = candidate_for(data, *options.shape).order;
    if (!options.reference.empty() && options.reference != leaves)
      throw std::invalid_argument("the reference is not the shape's leaf order");
    options.reference = leaves;
    options.shape = options.shape->with_names(ItemNames(m));
  }
  Ranking sorted = options.reference;
  std::ranges::sort(sorted);
  if (!sorted.empty() && sorted != all_items(m))
    throw std::invalid_argument("the reference must hold each item once");
  if (options.shape && (options.shape->family() != Family::tree || options.family != Family::tree ||
                        options.shape->size() != std::ssize(options.reference)))
    throw std::invalid_argument("a shape must be a tree over the reference, in the family tree");
  if (options.start &&
      (options.start->family() > options.family || options.shape ||
       (!options.reference.empty() && candidate_for(data, *options.start).order != options.reference)))
    throw std::invalid_argument("the start must be a model that the options allow, and goes with no shape");
  if (data.voters() == 0) throw InputError(data.source + ": there is no voter to fit a model to");
  if (m < 2) throw InputError(data.source + ": a fit needs at least two items");
  require_suited(data, options);
  require_pair_tables(data, options.reference.empty() ? 2 : 1, resources);
  return options;
}

ScoreOptions scoring_for(const FitOptions& options, std::size_t rows) {
  if (!options.approximate) return {};
  const double share = std::clamp(3 / static_cast<double>(rows), 0.01, 1.0);
  return {EstimateOptions{options.approximate->seed, share * options.approximate->effort}};
}

void add_rank_intervals(Fit& fit, const Dataset& data, const FitOptions& options,
                        const Resources& resources) {
  fit.resamples = options.bootstrap;
  if (fit.resamples > 0) fit.rank_intervals = bootstrap(data, fit, options, resources);
}

Fit fit(const Dataset& data, const FitOptions& asked, const Resources& resources) {
  const FitOptions options = checked(data, asked, resources);
  std::optional<Holdout> parts;
  if (options.holdout > 0) parts = hold_out(data, options.holdout, options.seed);
  const Dataset& training = parts ? parts->training : data;
  Fit result = offering_estimate(!options.approximate, [&] { return fit_all(training, options, resources); });
  if (resources.progress) resources.progress(1);
  if (parts) {
    const ScoreOptions how = scoring_for(options, parts->held_out.rows.size());
    result.held_out = score(result.model, parts->held_out, how, resources);
  }
  add_rank_intervals(result, training, options, resources);
  return result;
}

}  // namespace mallownet

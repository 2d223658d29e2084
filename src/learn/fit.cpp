#include "mallownet/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "learn/methods.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/problem_keys.hpp"
#include "mallownet/score.hpp"
#include "numeric/q_numbers.hpp"
#include "ranking/reports.hpp"
#include "support/contract.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

Parameter parameter_of(double value, double variance, double lowest = 0, double highest = max_fitted_theta) {
  using enum Parameter::Status;
  if (value <= lowest && variance != 0) return {value, NAN, at_zero};
  if (value >= highest) return {value, NAN, at_maximum};
  if (variance == 0) return {value, NAN, unidentified};
  return {value, std::sqrt(variance), interior};
}

// Fills in the parts of a fit that follow from the model and its variances alone.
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

// Returns whether fitting the order biases theta too much for its error, which assumes a known order.
//
// Let z be theta over its error. A place in the order that the data leave open is fitted to chance, which
// adds about 1 to z^2 (Wilks). So n open places raise theta by n / (2 z) errors. Each of the m items brings
// z^2 / m, which leaves its place a variance of about v = 3 m / (theta z)^2. A place counts as open by the
// share v / (1 + v), and the order has m - 1 free places.
bool is_order_too_open(const Parameter& theta, int m) {
  constexpr double most_bias = 0.75;  // In errors. Two errors then still cover 89%.
  const double z = theta.value / theta.standard_error;
  const double open_places = (m - 1) / (1 + std::pow(theta.value * z, 2) / (3 * m));
  return open_places / (2 * z) > most_bias;
}

Fit summarise(const Dataset& data, const FitOptions& options, Estimated estimated) {
  const Candidate& best = estimated.best;
  Variances& variances = estimated.variances;
  const std::size_t thetas = best.model.thetas().size();
  variances.resize(thetas + options.clusters + 1, NAN);
  Fit result = describe(best.model.with_names(data.names.of(best.order)), variances, data.voters());
  result.family_asked = options.family;
  result.log_likelihood = best.log_likelihood;
  result.standard_error = estimated.standard_error;
  result.has_fixed_order = !options.reference.empty();
  result.outcome = estimated.outcome;
  result.search = estimated.search;
  result.shrinkage = estimated.shrinkage;
  if (options.fits_noise)
    result.noise = parameter_of(best.model.noise(), variances.back(), least_fitted_noise, most_fitted_noise);
  for (const Cluster& cluster : best.model.clusters())
    result.weights.push_back(parameter_of(cluster.weight, variances[thetas + result.weights.size()]));
  for (const Row& row : data.rows)
    result.reports_per_voter += count_of(row.order.reports()) * row.count / result.observations;
  const int m = data.names.size();
  if (best.model.is_tied() && !result.has_fixed_order && is_order_too_open(result.parameters[0], m))
    result.parameters[0].standard_error = NAN;
  result.bic = static_cast<double>(result.free_parameters()) * std::log(result.observations) -
               2 * result.log_likelihood + 2 * (options.clusters - 1) * log_q_falling(m, m, 0);
  note_open_order(result, best.order, data);
  return result;
}

Fit fit_all(const Dataset& data, const FitOptions& options, const Resources& resources) try {
  const auto other = std::ranges::find_if(
      data.rows, [](const Row& row) { return !row.order.is_one_chain() && !row.order.grades(); });
  if (other != data.rows.end() && options.method == FitMethod::direct)
    Place{data.source, other->line}.fail(
        "this row is not a partial ranking of all the items, so it needs the search, not the direct method");
  const bool is_graded =
      other == data.rows.end() && options.method != FitMethod::search && options.shrink != Shrink::yes;
  if (is_graded || options.family != Family::mallows) {
    const int m = data.names.size();
    const double tables = options.clusters > 1 || !is_graded ? 5 : options.reference.empty() ? 2 : 1;
    resources.require({.memory_bytes = tables * sizeof(double) * m * m},
                      fmt::format("{}: counting the pairs of {} items", data.source, show_count(m)));
  }
  if (!is_graded || options.clusters > 1)
    return summarise(data, options, fit_by_search(data, is_graded, options, resources));

  std::optional<Candidate> start;
  if (options.start) start = candidate_for(data, *options.start);
  const Objective objective(reduce(data, {}, guard_until(with_grace(options.seconds()), options, resources)));
  const Estimated found =
      fit_directly(objective, start, options, guard_until(options.seconds(), options, resources));
  Fit result = summarise(data, options, found);
  note_even_neighbours(result, found.best.order, objective.beats());
  return result;
} catch (const OutOfTime&) {
  throw LimitError(data.source + ": the time limit ended before there was a first model",
                   Setting::time_limit);
}

void require_suited(const Dataset& data, const FitOptions& options) {
  if (options.clusters < 1) throw InputError("a model has at least 1 cluster");
  if (options.clusters > 1 && !options.reference.empty())
    throw InputError("clusters differ in their orders, so a mixture takes no fixed order or tree");
  if (options.shrink == Shrink::yes &&
      (!can_shrink(options) || std::max<double>(data.voters(), data.rows.size()) < cross_validation_folds))
    throw InputError("shrinkage is for one Mallows model whose order is searched for, and needs five voters");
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

FitOptions checked(const Dataset& data, FitOptions options) {
  const int m = data.names.size();
  if (options.shape && !options.shape->names().is_numbered()) {
    const Ranking leaves = candidate_for(data, *options.shape).order;
    misuse_if(!options.reference.empty() && options.reference != leaves,
              "the reference is not the shape's leaf order");
    options.reference = leaves;
    options.shape = options.shape->with_names(ItemNames(m));
  }
  Ranking sorted = options.reference;
  std::ranges::sort(sorted);
  misuse_if(!sorted.empty() && sorted != all_items(m), "the reference must hold each item once");
  misuse_if(options.shape && (options.shape->family() != Family::tree || options.family != Family::tree ||
                              options.shape->size() != std::ssize(options.reference)),
            "a shape must be a tree over the reference, in the family tree");
  misuse_if(options.start && (options.start->family() > options.family || options.start->is_mixture() ||
                              options.clusters > 1 || options.shape ||
                              (!options.reference.empty() &&
                               candidate_for(data, *options.start).order != options.reference)),
            "the start must be a single model that the options allow, and goes with no shape");
  if (data.voters() == 0) throw InputError(data.source + ": there is no voter to fit a model to");
  if (m < 2) throw InputError(data.source + ": a fit needs at least two items");
  require_suited(data, options);
  if (!options.started) options.started = std::chrono::steady_clock::now();
  return options;
}

void require_rows_for(const DistinctRows& rows, int clusters) {
  if (std::cmp_greater(clusters, rows.size()))
    throw InputError(fmt::format("{}: {} clusters are more than its distinct rows, which are {}",
                                 rows.data->source, show_count(clusters), show_count(rows.size())));
}

Fit fit(const Dataset& data, const FitOptions& asked, const Resources& resources) {
  const FitOptions options = checked(data, asked);
  std::optional<Holdout> parts;
  if (options.holdout > 0) parts = hold_out(data, options.holdout, options.seed);
  const Dataset& training = parts ? parts->training : data;
  FitOptions for_training = options;
  for_training.time_limit =
      (1 - options.holdout / 2) * options.seconds();  // The rest is for the held-out voters.
  Fit result = fit_all(training, for_training, resources);
  if (parts) try {
      const Budget guard = guard_until(with_grace(options.seconds()), options, resources);
      result.held_out = score(result.model, parts->held_out, {options.approximate}, guard.share(0));
    } catch (const OutOfTime&) {
      resources.note("the time limit ended before the held-out voters were scored");
    } catch (const LimitError& error) {
      if (!options.approximate) throw;
      resources.note(std::string("the held-out voters are not scored: ") + error.what());
    }
  if (resources.progress) resources.progress(1);
  add_rank_intervals(result, training, options, resources);
  return result;
}

// They come last, after stages that may have used the whole period of grace, so they get half as much again.
Matrix memberships(const Fit& fit, const Dataset& data, FitOptions options, const Resources& resources) try {
  if (!options.time_limit || !options.started) options.started = std::chrono::steady_clock::now();
  const Budget guard = guard_until(with_grace(options.seconds(), 1.5), options, resources);
  return memberships(fit.model, data, {options.approximate}, guard.share(0));
} catch (const OutOfTime&) {
  resources.note("the time limit ended before the voters' memberships were known, so they are left blank");
  Matrix unknown(data.rows.size(), std::max<std::size_t>(fit.clusters.size(), 1));
  std::ranges::fill(unknown.cells(), NAN);
  return unknown;
}

}  // namespace mallownet

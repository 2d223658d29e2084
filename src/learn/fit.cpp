#include "mallownet/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "learn/methods.hpp"
#include "learn/search/steer.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "mallownet/score.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void require_pair_tables(const Dataset& data, double tables, const Resources& resources) {
  const int m = data.names.size();
  resources.require({.memory_bytes = tables * sizeof(double) * m * m},
                    fmt::format("{}: counting the pairs of {} items", data.source, show_count(m)));
}

Parameter parameter_of(double theta, double variance) {
  using enum Parameter::Status;
  if (theta == 0 && variance != 0) return {theta, NAN, at_zero};
  if (theta >= max_fitted_theta) return {theta, NAN, at_maximum};
  if (variance == 0) return {theta, NAN, unidentified};
  return {theta, std::sqrt(variance), interior};
}

Fit summarise(const Dataset& data, const FitOptions& options, const Estimated& estimated,
              const Matrix& beats) {
  const Candidate& best = estimated.best;
  Fit result{.model = best.model.with_names(data.names.of(best.order)),
             .family_asked = options.family,
             .log_likelihood = best.log_likelihood,
             .standard_error = estimated.standard_error,
             .observations = data.voters(),
             .outcome = estimated.outcome,
             .search = estimated.search};
  result.expected_ranks = expected_ranks(result.model);
  result.consensus = by_expected_rank(result.expected_ranks);
  const std::vector<double> thetas = best.model.thetas();
  for (std::size_t t = 0; t < thetas.size(); ++t)
    result.parameters.push_back(parameter_of(thetas[t], estimated.variances[t]));
  result.bic = static_cast<double>(thetas.size()) * std::log(result.observations) - 2 * result.log_likelihood;
  note_open_order(result, best.order, beats);
  return result;
}

Fit fit_all(const Dataset& data, const FitOptions& options, const Resources& resources) {
  const Budget budget = Budget::by_the_clock(resources, options.time_limit);
  std::optional<Candidate> start;
  if (options.start) start = candidate_for(data, *options.start);
  std::optional<Statistics> statistics = options.method == FitMethod::search ? std::nullopt : reduce(data);
  if (statistics) {
    const Objective objective(std::move(*statistics));
    return summarise(data, options, fit_directly(objective, start, options, budget), objective.beats());
  }
  if (options.method == FitMethod::direct) {
    const Row& row = *std::ranges::find_if(data.rows, [](const Row& r) { return !r.order.grades(); });
    Place{data.source, row.line}.fail(
        "this row is not a partial ranking of all the items, so it needs the search, not the direct method");
  }
  require_pair_tables(data, 5, resources);
  const Matrix beats = implied_comparisons(data);
  if (!start) start = first_guess(beats, options.reference);
  const Budget untimed(resources);
  return summarise(data, options,
                   fit_by_search(DistinctRows(data), *start, options, untimed.share(0), budget), beats);
}

}  // namespace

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
  require_pair_tables(data, options.reference.empty() ? 2 : 1, resources);
  return options;
}

Fit fit(const Dataset& data, const FitOptions& asked, const Resources& resources) {
  const FitOptions options = checked(data, asked, resources);
  std::optional<Holdout> parts;
  if (options.holdout > 0) parts = hold_out(data, options.holdout, options.seed);
  const Dataset& training = parts ? parts->training : data;
  Fit result = fit_all(training, options, resources);
  if (resources.progress) resources.progress(1);
  if (parts) {
    const ScoreOptions how{estimates_for(options, parts->held_out.rows.size())};
    result.held_out = score(result.model, parts->held_out, how, resources);
  }
  if (options.bootstrap > 0) result.rank_intervals = bootstrap(training, result, options, resources);
  return result;
}

}  // namespace mallownet

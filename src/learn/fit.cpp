#include "mallownet/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "learn/methods.hpp"
#include "mallownet/error.hpp"
#include "mallownet/score.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

void require_valid(const Dataset& data, const FitOptions& options, const Resources& resources) {
  const int m = data.names.size();
  Ranking sorted = options.reference;
  std::ranges::sort(sorted);
  if (!sorted.empty() && sorted != all_items(m))
    throw std::invalid_argument("the reference must hold each item once");
  if (options.shape && (options.shape->family() != Family::tree || options.family != Family::tree ||
                        options.shape->size() != std::ssize(options.reference)))
    throw std::invalid_argument("a shape must be a tree over the reference, in the family tree");
  if (data.voters() == 0) throw InputError(data.source + ": there is no voter to fit a model to");
  if (m < 2) throw InputError(data.source + ": a fit needs at least two items");
  const double bytes = (options.reference.empty() ? 2.0 : 1.0) * sizeof(double) * m * m;
  resources.require({.memory_bytes = bytes},
                    fmt::format("{}: counting the pairs of {} items", data.source, show_count(m)));
}

Parameter parameter_of(double theta, double variance) {
  using enum Parameter::Status;
  if (variance == 0) return {theta, NAN, unidentified};
  if (theta == 0) return {theta, NAN, at_zero};
  if (theta >= max_fitted_theta) return {theta, NAN, at_maximum};
  return {theta, std::sqrt(variance), interior};
}

void note_open_order(Fit& result, const Ranking& order, const Matrix& beats) {
  const int m = beats.rows();
  std::vector<bool> is_compared(m);
  for (Item a = 0; a < m; ++a)
    for (Item b = 0; b < m; ++b)
      if (beats[a][b] > 0) is_compared[a] = is_compared[b] = true;
  for (Item place = 0; place < m; ++place)
    if (!is_compared[order[place]]) result.never_compared.push_back(place);
  if (result.em) return;
  for (Item place = 0; place + 1 < m; ++place) {
    const double wins = beats[order[place]][order[place + 1]];
    const bool is_even = wins == beats[order[place + 1]][order[place]];
    if (is_even && (wins == 0 || result.model.family() == Family::mallows))
      result.interchangeable.emplace_back(place, place + 1);
  }
}

Fit summarise(const Dataset& data, const Estimated& estimated, const Matrix& beats) {
  const Candidate& best = estimated.best;
  Fit result{.model = best.model.with_names(data.names.of(best.order)),
             .log_likelihood = best.log_likelihood,
             .observations = data.voters(),
             .outcome = estimated.outcome,
             .em = estimated.em};

  const std::vector<double> thetas = best.model.thetas();
  for (std::size_t t = 0; t < thetas.size(); ++t)
    result.parameters.push_back(parameter_of(thetas[t], estimated.variances[t]));
  result.bic = static_cast<double>(thetas.size()) * std::log(result.observations) - 2 * result.log_likelihood;
  note_open_order(result, best.order, beats);
  return result;
}

Fit fit_all(const Dataset& data, const FitOptions& options, const Resources& resources) {
  const Budget budget = Budget::by_the_clock(resources, options.time_limit);
  std::optional<Statistics> statistics = options.method == FitMethod::em ? std::nullopt : reduce(data);
  if (statistics) {
    const Objective objective(std::move(*statistics));
    return summarise(data, fit_directly(objective, options, budget), objective.beats());
  }
  if (options.method == FitMethod::direct) {
    const Row& row = *std::ranges::find_if(data.rows, [](const Row& r) { return !r.order.grades(); });
    Place{data.source, row.line}.fail(
        "this row is not a partial ranking of all the items, so it needs EM, not the direct method");
  }
  const Matrix beats = implied_comparisons(data);
  const Budget untimed(resources);
  return summarise(data, fit_by_em(data, beats, options, untimed.share(0), budget), beats);
}

}  // namespace

Fit fit(const Dataset& data, const FitOptions& asked, const Resources& resources) {
  FitOptions options = asked;
  if (options.shape && !options.shape->names().is_numbered()) {
    options.reference = places_in(data.matches_in(options.shape->names()));
    if (!asked.reference.empty() && asked.reference != options.reference)
      throw std::invalid_argument("the reference is not the shape's leaf order");
  }
  require_valid(data, options, resources);
  std::optional<Holdout> parts;
  if (options.holdout > 0) parts = hold_out(data, options.holdout, options.seed);
  Fit result = fit_all(parts ? parts->training : data, options, resources);
  if (resources.progress) resources.progress(1);
  if (parts) {
    const Score held_out = score(result.model, parts->held_out, {}, resources);
    result.held_out = {held_out.log_likelihood, held_out.observations};
  }
  return result;
}

}  // namespace mallownet

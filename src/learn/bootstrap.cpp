#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "learn/methods.hpp"
#include "learn/search/surrogate_search.hpp"
#include "mallownet/predict.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

// Percentile intervals for each item's place in the consensus. Every refit starts afresh, since one that
// started from the fit would stay too close to it.
namespace mallownet {
namespace {

// A refit says nothing of an item that it never saw, so that one lands anywhere.
void record(std::span<double> places, const Candidate& refit, std::span<const double> mentions,
            Random& random) {
  const Ranking consensus = by_expected_rank(expected_ranks(refit.model));
  Ranking order;
  Group unseen;
  for (const Item place : consensus)
    (mentions.empty() || mentions[refit.order[place]] > 0 ? order : unseen).push_back(refit.order[place]);
  for (const Item item : unseen)
    order.insert(order.begin() + random.below(static_cast<int>(order.size()) + 1), item);
  std::ranges::copy(places_in(order), places.begin());
}

RankInterval interval_of(const Matrix& places, Item item) {
  std::vector<double> sorted(places.rows());
  for (int draw = 0; draw < places.rows(); ++draw) sorted[draw] = places[draw][item];
  std::ranges::sort(sorted);
  const auto left_out =
      std::max(static_cast<int>((1 - interval_level) / 2 * (places.rows() + 1) + 1e-9) - 1, 0);
  return {static_cast<int>(sorted[left_out]), static_cast<int>(sorted[places.rows() - 1 - left_out])};
}

}  // namespace

std::vector<RankInterval> bootstrap(const Dataset& data, const Fit& fit, const FitOptions& options,
                                    const Resources& resources) {
  const int m = data.names.size();
  const double table_bytes = 1.0 * sizeof(double) * m * options.bootstrap;
  resources.require({.memory_bytes = table_bytes}, "the bootstrap's table of ranks");
  const DistinctRows rows(data);
  std::vector<double> counts;
  for (const Row& row : data.rows) counts.push_back(row.count);
  const Budget budget(resources, options.bootstrap);
  std::optional<Surrogate> surrogate;
  std::optional<Candidate> start;
  if (fit.search) surrogate.emplace(rows, m, budget, options.fits_noise);
  if (fit.search || fit.model.is_mixture()) start = first_guess(implied_comparisons(data), options);

  FitOptions each = options;
  each.family = fit.model.family();
  each.clusters = std::max(static_cast<int>(fit.clusters.size()), 1);
  each.start.reset();
  each.time_limit /= options.bootstrap;
  if (each.family != Family::tree) each.shape.reset();
  const Cost limit{each.time_limit * costs::search_share, std::min(5e8, resources.memory_bytes)};
  const Budget direct(budget.share(0, {HUGE_VAL, limit.memory_bytes}));
  const Cost cost{limit.seconds, std::max(limit.memory_bytes, 5.0 * sizeof(double) * m * m)};
  Matrix places(options.bootstrap, m);
  run_within_memory(std::vector(options.bootstrap, cost), resources.memory_bytes, [&](std::size_t draw, int) {
    Random random(options.seed, draw + 1);
    const std::vector<double> drawn = resample(counts, random);
    std::vector<double> voters(rows.size());
    for (std::size_t r = 0; r < drawn.size(); ++r) voters[rows.kind_of_row[r]] += drawn[r];
    if (each.clusters > 1) {
      DistinctRows resampled = rows;
      resampled.voters = std::move(voters);
      record(places[draw], search_mixture(resampled, *start, each, direct), {}, random);
    } else if (surrogate) {
      const Surrogate resampled = surrogate->with_voters(std::move(voters));
      record(places[draw], search_surrogate(resampled, *start, each, limit), resampled.mentions(), random);
    } else {
      const Objective objective(*reduce(data, drawn));
      record(places[draw], fit_directly(objective, {}, each, direct).best, {}, random);
    }
    budget.advance(1);
  });

  std::vector<RankInterval> intervals;
  for (const Item item : candidate_for(data, fit.model).order) intervals.push_back(interval_of(places, item));
  return intervals;
}

}  // namespace mallownet

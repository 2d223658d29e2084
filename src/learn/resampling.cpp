#include "learn/methods.hpp"

#include <fmt/format.h>
#include <boost/random/binomial_distribution.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "learn/search/surrogate_search.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "numeric/random.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// How many of the next `count` voters are among `wanted` picked from `left`. Past a thousand, the
// hypergeometric law's normal limit keeps the time free of the count.
double pick_among(double count, double wanted, double left, Random& random) {
  if (count <= 1000) {
    double picked = 0;
    for (int i = 0; i < count; ++i) picked += random.uniform() * (left - i) < wanted - picked;
    return picked;
  }
  const double share = wanted / left;
  const double deviation = std::sqrt(count * share * (1 - share) * (left - count) / (left - 1));
  return std::clamp(std::round(count * share + deviation * random.normal()),
                    std::max(wanted - (left - count), 0.0), std::min(count, wanted));
}

// Gives Boost's distributions our random bits.
struct RandomBits {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() const { return random.bits(); }

  Random& random;
};

// Percentile intervals for each item's place in the consensus. Every refit starts afresh, since one that
// started from the fit would stay too close to it.

// A refit says nothing of an item that it never saw, so that one lands anywhere.
void record(std::span<double> places, const Candidate& refit, std::span<const double> mentions,
            Random& random) {
  const Ranking consensus = by_expected_rank(expected_ranks(refit.model));
  Ranking order;
  Group unseen;
  for (const Item place : consensus)
    (mentions.empty() || mentions[refit.order[place]] > 0 ? order : unseen).push_back(refit.order[place]);
  for (const Item item : unseen) order.insert(order.begin() + random.below(int_size(order) + 1), item);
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

std::vector<double> resample(std::span<const double> counts, Random& random) {
  double left = 0;
  for (const double count : counts) left += std::ceil(count);
  double draws = left;
  RandomBits bits{random};
  std::vector<double> drawn;
  for (const double count : counts) {
    const double voters = std::ceil(count);  // They share its weight equally.
    const double picked =
        boost::random::binomial_distribution<std::int64_t>(std::llround(draws), voters / left)(bits);
    drawn.push_back(picked * (count / voters));
    draws -= picked;
    left -= voters;
  }
  return drawn;
}

Holdout hold_out(const Dataset& data, double share, std::uint64_t seed) {
  double left = 0;
  for (const Row& row : data.rows) left += std::ceil(row.count);
  double wanted = std::round(share * left);
  if (wanted < 1 || wanted >= left)
    throw InputError(fmt::format("{}: holding out {} of {} voters leaves none to {}", data.source, share,
                                 left, wanted < 1 ? "score" : "fit"));

  Holdout parts{{data.source, data.names}, {data.source, data.names}};
  Random random(seed);
  for (const Row& row : data.rows) {
    const double voters = std::ceil(row.count);  // They share its weight equally.
    const double picked = pick_among(voters, wanted, left, random);
    wanted -= picked;
    left -= voters;
    const double count = picked == voters ? row.count : picked * (row.count / voters);
    if (count > 0) parts.held_out.rows.push_back({row.order, count, row.voter, row.line});
    if (count < row.count) parts.training.rows.push_back({row.order, row.count - count, row.voter, row.line});
  }
  return parts;
}

std::vector<RankInterval> bootstrap(const Dataset& data, const Fit& fit, const FitOptions& options,
                                    const Resources& resources) {
  const int m = data.names.size();
  const double table_bytes = 1.0 * sizeof(double) * m * options.bootstrap;
  resources.require({.memory_bytes = table_bytes}, "the bootstrap's table of ranks");
  const DistinctRows rows(data);
  const std::vector<double> counts = transformed(data.rows, &Row::count);
  const Budget budget(resources, options.bootstrap);
  std::optional<Surrogate> surrogate;
  std::optional<Candidate> start;
  if (fit.search) surrogate.emplace(rows, budget, options.fits_noise);
  if (fit.search || fit.model.is_mixture()) start = first_guess(implied_comparisons(data), options);

  FitOptions each = options;
  each.family = fit.model.family();
  each.clusters = std::max(int_size(fit.clusters), 1);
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

  return transformed(candidate_for(data, fit.model).order,
                     [&](Item item) { return interval_of(places, item); });
}

}  // namespace mallownet

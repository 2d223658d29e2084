#include "learn/methods.hpp"

#include <fmt/format.h>
#include <boost/random/binomial_distribution.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <random>

#include "learn/search/training.hpp"
#include "mallownet/error.hpp"
#include "mallownet/predict.hpp"
#include "numeric/random.hpp"
#include "support/sequences.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

// How many of the next `count` voters are among `wanted` picked from `left`. For more than a thousand, it
// draws from the normal approximation to the hypergeometric distribution, which takes constant time.
double pick_among(Random& random, double count, double wanted, double left) {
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

// Each item's place in a refit's consensus. A refit says nothing of an item that it never saw, so that one
// lands anywhere.
std::vector<Item> places_under(const Candidate& refit, const std::vector<bool>& is_seen, Random& random) {
  Ranking order;
  Group unseen;
  for (const Item place : by_expected_rank(expected_ranks(refit.model)))
    (is_seen[refit.order[place]] ? order : unseen).push_back(refit.order[place]);
  for (const Item item : unseen) order.insert(order.begin() + random.below(int_size(order) + 1), item);
  return places_in(order);
}

RankInterval interval_of(std::vector<int> places) {
  std::ranges::sort(places);
  const int count = int_size(places);
  const int left_out = std::max(static_cast<int>((1 - interval_level) / 2 * (count + 1) + 1e-9) - 1, 0);
  return {places[left_out], places[count - 1 - left_out]};
}

// A count that is not whole stands for the next whole number of voters, who share its weight equally.
double whole_voters(std::span<const double> counts) {
  return sum_of(transformed(counts, [](double count) { return std::ceil(count); }));
}

// Deals a `share` of the number of voters out among the rows, one row at a time. draw(own, wanted, left) says
// how many go to a row of `own` voters, when `wanted` are still to be dealt among the `left` voters of this
// row and the later ones.
std::vector<double> deal(std::span<const double> counts, double share, const auto& draw) {
  double left = whole_voters(counts);
  double wanted = std::round(share * left);
  return transformed(counts, [&](double count) {
    const double voters = std::ceil(count);
    const double picked = draw(voters, wanted, left);
    wanted -= picked;
    left -= voters;
    return picked == voters ? count : picked * (count / voters);
  });
}

}  // namespace

std::vector<double> resample(std::span<const double> counts, Random& random) {
  std::mt19937_64 bits(random.bits());
  return deal(counts, 1, [&](double own, double wanted, double left) {
    return boost::random::binomial_distribution<std::int64_t>(std::llround(wanted), own / left)(bits);
  });
}

std::vector<double> pick_voters(std::span<const double> counts, double share, Random& random) {
  return deal(counts, share, std::bind_front(pick_among, std::ref(random)));
}

Holdout hold_out(const Dataset& data, double share, std::uint64_t seed) {
  const std::vector<double> counts = transformed(data.rows, &Row::count);
  Random random(seed);
  const std::vector<double> picked = pick_voters(counts, share, random);
  Holdout parts{{data.source, data.names}, {data.source, data.names}};
  for (std::size_t r = 0; const Row& row : data.rows) {
    const double count = picked[r++];
    if (count > 0) parts.held_out.rows.push_back({row.order, count, row.voter, row.line});
    if (count < row.count) parts.training.rows.push_back({row.order, row.count - count, row.voter, row.line});
  }
  if (parts.held_out.rows.empty() || parts.training.rows.empty())
    throw InputError(fmt::format("{}: holding out {} of {} voters leaves none to {}", data.source, share,
                                 whole_voters(counts), parts.held_out.rows.empty() ? "score" : "fit"));
  return parts;
}

// Percentile intervals for each item's place in the consensus. Every refit starts afresh, since one that
// started from the fit would stay too close to it.
void add_rank_intervals(Fit& fit, const Dataset& data, FitOptions options, const Resources& resources) {
  if (options.bootstrap == 0) return;
  constexpr double refit_bytes = 5e8;  // The most that one refit plans on, so that several can run at once.
  const int m = data.names.size();
  resources.require({.memory_bytes = 1.0 * sizeof(Item) * m * options.bootstrap},
                    "the bootstrap's table of ranks");
  if (!options.time_limit) options.started = std::chrono::steady_clock::now();
  Resources for_one = resources;
  for_one.memory_bytes = std::min(refit_bytes, resources.memory_bytes);
  const Budget guard = guard_until(with_grace(options.seconds()), options, for_one);
  const TrainingData training(data, fit.search.has_value(), Budget());
  const std::vector<double> counts = transformed(data.rows, &Row::count);

  options.family = fit.model.family();
  options.clusters = std::max(int_size(fit.clusters), 1);
  options.start.reset();
  options.time_limit = options.seconds() / options.bootstrap;
  if (options.family != Family::tree) options.shape.reset();
  const Cost cost{planned_share * options.seconds(),
                  std::max(for_one.memory_bytes, 5.0 * sizeof(double) * m * m)};
  std::vector<std::vector<Item>> places(options.bootstrap);
  run_within_memory(std::vector(places.size(), cost), resources.memory_bytes, [&](std::size_t draw, int) {
    try {
      guard.check();
      Random random(options.seed, draw + 1);
      const std::vector<double> drawn = resample(counts, random);
      std::vector<double> voters(training.rows.size());
      for (std::size_t r = 0; r < drawn.size(); ++r)
        voters[training.rows.kind_of_row[r]] += training.scale * drawn[r];
      std::vector<bool> is_seen(m, !fit.search);
      for (std::size_t i = 0; i < training.graphs.size(); ++i)
        for (const Item item : training.graphs[i].items) is_seen[item] = is_seen[item] || voters[i] > 0;
      const Candidate refit =
          fit.search || options.clusters > 1
              ? refit_by_search(training, voters, options, fit.shrinkage, Clock(guard, cost.seconds))
              : fit_directly(Objective(reduce(data, drawn)), {}, options, guard).best;
      guard.check();
      places[draw] = places_under(refit, is_seen, random);
    } catch (const OutOfTime&) {  // The intervals rest on the refits that ended.
    }
  });

  std::erase(places, std::vector<Item>());
  fit.resamples = int_size(places);
  if (fit.resamples < options.bootstrap)
    resources.note(
        fmt::format("the time limit allowed for {} of the {} resamples", fit.resamples, options.bootstrap));
  if (places.empty()) return;
  for (const Item item : candidate_for(data, fit.model).order)
    fit.rank_intervals.push_back(
        interval_of(transformed(places, [&](const auto& own) { return own[item]; })));
}

}  // namespace mallownet

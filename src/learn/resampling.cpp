#include "learn/methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "mallownet/error.hpp"
#include "numeric/random.hpp"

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

// How many of `trials` succeed. A rare outcome is counted by the waits between its turns, and a common one by
// the normal limit.
double binomial(double trials, double chance, Random& random) {
  if (chance > 0.5) return trials - binomial(trials, std::max(1 - chance, 0.0), random);
  const double mean = trials * chance;
  if (mean > 200)
    return std::clamp(std::round(mean + std::sqrt(mean * (1 - chance)) * random.normal()), 0.0, trials);
  double successes = 0;
  while (mean > 0 && (trials -= std::floor(std::log1p(-random.uniform()) / std::log1p(-chance)) + 1) >= 0)
    ++successes;
  return successes;
}

}  // namespace

std::vector<double> resample(std::span<const double> counts, Random& random) {
  double left = 0;
  for (const double count : counts) left += std::ceil(count);
  double draws = left;
  std::vector<double> drawn;
  for (const double count : counts) {
    const double voters = std::ceil(count);  // They share its weight equally.
    const double picked = binomial(draws, voters / left, random);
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

}  // namespace mallownet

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

}  // namespace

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

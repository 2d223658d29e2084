#include "ranking/clusters.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"
#include "numeric/spans.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

namespace mallownet {

MarginalQuery in_cluster(MarginalQuery query, const Cluster& cluster) {
  query.items = looked_up(cluster.places, query.items);
  std::ranges::sort(query.items);
  return query;
}

Ranking reference_of(const Cluster& cluster) { return places_in(cluster.places); }

Memberships memberships_from(const Model& mixture, std::span<const double> log_probabilities) {
  std::vector<double> shares;
  for (const Cluster& cluster : mixture.clusters())
    shares.push_back(std::log(cluster.weight) + log_probabilities[shares.size()]);
  const double log_total = to_shares(shares);
  return {std::min(log_total, 0.0), std::move(shares)};
}

std::vector<Ranking> mixed_draws(
    const Model& mixture, std::span<const double> memberships, std::size_t count, std::uint64_t seed,
    const std::function<std::vector<Ranking>(std::size_t, std::size_t, std::uint64_t)>& draw) {
  Random random(seed);
  std::vector<std::vector<std::size_t>> draws(memberships.size());
  for (std::size_t d = 0; d < count; ++d) draws[random.by_share(memberships)].push_back(d);

  std::vector<Ranking> rankings(count);
  for (std::size_t k = 0; k < draws.size(); ++k) {
    if (draws[k].empty()) continue;
    const Ranking reference = reference_of(mixture.clusters()[k]);
    for (auto place = draws[k].begin(); Ranking & ranking : draw(k, draws[k].size(), random.bits())) {
      for (Item& item : ranking) item = reference[item];
      rankings[*place++] = std::move(ranking);
    }
  }
  return rankings;
}

}  // namespace mallownet

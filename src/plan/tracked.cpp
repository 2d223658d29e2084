#include "plan/tracked.hpp"

#include <map>

namespace mallownet {
namespace {

// Items to come that wait for the worst, or the best, of some claimants.
struct Claim {
  std::vector<int> origins;
  Bits targets;
};

std::vector<Claim> claims_of(const std::vector<Tracked>& claimants, Bits Tracked::*targets, bool has_item,
                             Tracking tracking) {
  std::vector<Claim> claims;
  for (int c = 0; c < std::ssize(claimants); ++c)
    if ((claimants[c].*targets).any()) claims.push_back({{c}, claimants[c].*targets});

  if (tracking == Tracking::by_past) {
    std::map<Bits, std::vector<int>> origins;
    for (Claim& claim : claims) origins[std::move(claim.targets)].push_back(claim.origins[0]);
    claims.clear();
    for (auto& [shared, group] : origins) claims.push_back({std::move(group), shared});
  }

  const int item = static_cast<int>(claimants.size()) - 1;
  if (tracking == Tracking::by_future && has_item && (claimants[item].*targets).any()) {
    const std::size_t own = claims.size() - 1;  // The earlier claims have no target in common.
    for (std::size_t c = 0; c < own; ++c) {
      if (!claims[c].targets.intersects(claims[own].targets)) continue;
      claims.push_back({{claims[c].origins[0], item}, claims[c].targets & claims[own].targets});
      claims[c].targets -= claims.back().targets;
      claims[own].targets -= claims.back().targets;
    }
    std::erase_if(claims, [](const Claim& claim) { return claim.targets.none(); });
  }
  return claims;
}

}  // namespace

Tracked Tracked::of_item(Item item, const Relations& relations) {
  const int index = relations.index[item];
  const Bits none(relations.linked.size());
  return {{.item = item},
          relations.grade[item],
          Bits(none).set(index),
          relations.winners[index].all,
          relations.losers[index].all,
          none,
          none};
}

void Tracked::absorb(const Tracked& other, bool worst) {
  bound.item = -1;
  bound.worst = worst;
  members |= other.members;
  (worst ? above : below) |= worst ? other.above : other.below;
  (worst ? below : above) &= worst ? other.below : other.above;
}

bool Tracked::precedes(const Tracked& other) const {
  if (grade != other.grade) return grade < other.grade;
  return (bound.worst ? members.is_subset_of(other.above) : members.intersects(other.above)) ||
         (other.bound.worst ? other.members.intersects(below) : other.members.is_subset_of(below));
}

Landing Tracked::landing_of(Item item, const Relations& relations) const {
  if (relations.grade[item] != grade) return relations.grade[item] < grade ? Landing::before : Landing::after;
  const int index = relations.index[item];
  if (index >= 0 && above[index]) return Landing::before;
  return index >= 0 && below[index] ? Landing::after : Landing::unknown;
}

std::vector<Tracked> regroup(const std::vector<Tracked>& claimants, bool has_item,
                             const std::vector<bool>& watched, Tracking tracking) {
  std::vector<Tracked> result;
  std::vector<int> kept_as(claimants.size(), -1);  // One position serves all the claims on it alone.
  const auto bound_for = [&](const std::vector<int>& origins, bool worst) -> Tracked& {
    if (origins.size() == 1) {
      if (kept_as[origins[0]] >= 0) return result[kept_as[origins[0]]];
      kept_as[origins[0]] = static_cast<int>(result.size());
    }
    Tracked& tracked = result.emplace_back(claimants[origins[0]]);
    tracked.losers.reset();
    tracked.winners.reset();
    for (std::size_t o = 1; o < origins.size(); ++o) tracked.absorb(claimants[origins[o]], worst);
    tracked.bound.sources = origins;
    tracked.bound.takes_item = has_item && origins.back() + 1 == std::ssize(claimants);
    if (tracked.bound.takes_item) tracked.bound.sources.pop_back();
    return tracked;
  };
  for (Bits Tracked::*targets : {&Tracked::losers, &Tracked::winners})
    for (Claim& claim : claims_of(claimants, targets, has_item, tracking))
      bound_for(claim.origins, targets == &Tracked::losers).*targets = std::move(claim.targets);
  for (int c = 0; c < std::ssize(claimants); ++c)
    if (watched[c]) bound_for({c}, true);
  return result;
}

}  // namespace mallownet

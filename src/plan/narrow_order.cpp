#include "plan/narrow_order.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/q_numbers.hpp"
#include "ranking/groups.hpp"

namespace mallownet {
namespace {

// Takes next whichever item leaves the fewest that wait for a neighbour. Returns the cells of such a sweep.
double grow_from(Item start, const std::vector<Group>& neighbours, std::vector<Item>& place) {
  const auto size = static_cast<int>(neighbours.size());
  std::vector<int> waits_for(size);
  for (Item item = 0; item < size; ++item) waits_for[item] = static_cast<int>(neighbours[item].size());
  place.assign(size, -1);
  // First the change in the number that wait, and then how near to its end a wait comes.
  const auto effect = [&](Item item) {
    std::pair<int, double> change{waits_for[item] > 0, 0.01 * waits_for[item]};
    for (const Item other : neighbours[item])
      if (place[other] >= 0) change.first -= waits_for[other] == 1, change.second -= 1.0 / waits_for[other];
    return change;
  };
  double cells = 0;
  Group left = all_items(size);
  for (int placed = 0, waiting = 0; placed < size; ++placed) {
    const Item next = placed == 0 ? start : std::ranges::min(left, {}, effect);
    waiting += effect(next).first;
    place[next] = placed;
    std::erase(left, next);
    for (const Item other : neighbours[next]) --waits_for[other];
    cells += std::exp(log_q_falling(placed + 1, waiting, 0));
  }
  return cells;
}

}  // namespace

std::vector<Item> narrow_order(const Relations& relations) {
  const auto size = static_cast<int>(relations.index.size());
  std::vector<Group> neighbours(size);
  const auto join = [&](Item a, Item b) { neighbours[a].push_back(b), neighbours[b].push_back(a); };
  for (const auto& [winner, loser] : relations.hasse_diagram()) join(winner, loser);
  for (const Report& report : relations.reports) join(report.winner, report.loser);

  constexpr double most_steps = 3e5;
  const int stride = static_cast<int>(std::ceil(std::pow(size, 3) / most_steps));
  std::vector<Item> best = all_items(size);
  std::vector<Item> place;
  double least = HUGE_VAL;
  for (Item start = 0; start < size; start += stride)
    if (const double cells = grow_from(start, neighbours, place); cells < least) least = cells, best = place;
  return best;
}

}  // namespace mallownet

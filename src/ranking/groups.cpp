#include "ranking/groups.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/sequences.hpp"

namespace mallownet {

double count_stated_pairs(const PartialOrder& order) {
  double count = 0;
  for (const Chain& chain : order.chains())
    for (std::size_t g = 1; g < chain.size(); ++g) count += 1.0 * chain[g - 1].size() * chain[g].size();
  return count;
}

Group items_named_by(const PartialOrder& order) {
  Group items;
  for (const Chain& chain : order.chains()) append(items, flattened(chain));
  for (const Report& report : order.reports()) items.insert(items.end(), {report.winner, report.loser});
  sort_unique(items);
  return items;
}

Group items_left_out(const Chain& chain, int items) {
  const std::vector<int> group_of = group_of_each(items, chain);
  Group rest = all_items(items);
  std::erase_if(rest, [&](Item item) { return group_of[item] >= 0; });
  return rest;
}

std::vector<int> group_of_each(int items, const std::vector<Group>& groups) {
  std::vector<int> group_of(items, -1);
  for (std::size_t g = 0; g < groups.size(); ++g)
    for (const Item item : groups[g]) group_of[item] = static_cast<int>(g);
  return group_of;
}

std::vector<std::vector<Chain>> chains_by_part(const PartialOrder& order, const std::vector<int>& part_of,
                                               std::size_t parts) {
  std::vector<std::vector<Chain>> result(parts);
  std::vector<const Chain*> last_chain(parts);
  std::vector<const Group*> last_group(parts);
  for (const Chain& chain : order.chains())
    for (const Group& group : chain)
      for (const Item item : group) {
        const int part = part_of[item];
        if (part < 0) continue;
        if (std::exchange(last_chain[part], &chain) != &chain) result[part].emplace_back();
        if (std::exchange(last_group[part], &group) != &group) result[part].back().emplace_back();
        result[part].back().back().push_back(item);
      }
  for (auto& chains : result) std::erase_if(chains, [](const Chain& chain) { return chain.size() < 2; });
  return result;
}

PartialOrder order_over(const Group& items, std::vector<Chain> chains, std::vector<Report> reports) {
  const auto renumber = [&](Item& item) { item = count_less(items, item); };
  for (Chain& chain : chains)
    for (Group& group : chain) std::ranges::for_each(group, renumber);
  for (Report& report : reports) renumber(report.winner), renumber(report.loser);
  return PartialOrder(int_size(items), std::move(chains), std::move(reports));
}

std::vector<Item> places_in(std::span<const Item> order) {
  std::vector<Item> places(order.size());
  for (int place = 0; const Item item : order) places[item] = place++;
  return places;
}

Group items_between(Item first, Item last) {
  Group items(last - first + 1);
  std::iota(items.begin(), items.end(), first);
  return items;
}

}  // namespace mallownet

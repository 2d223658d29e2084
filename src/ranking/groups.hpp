#pragma once

#include <span>
#include <vector>

#include "mallownet/partial_order.hpp"

namespace mallownet {

inline std::size_t mentions_in(const Chain& chain) {
  std::size_t mentions = 0;
  for (const Group& group : chain) mentions += group.size();
  return mentions;
}

/// The items of all the groups, in turn. Of grades, that is the likeliest ranking.
inline Group flattened(const Chain& chain) {
  Group items;
  items.reserve(mentions_in(chain));
  for (const Group& group : chain)
    for (const Item item : group) items.push_back(item);
  return items;
}

/// The pairs of items in adjacent groups of a chain, over all the chains. The others follow from those.
double count_stated_pairs(const PartialOrder& order);

/// The items that some chain or report names, ascending.
Group items_named_by(const PartialOrder& order);

/// Those of 0..items-1 that are in no group, ascending.
Group items_left_out(const Chain& chain, int items);

/// The index of each item's group, or -1.
std::vector<int> group_of_each(int items, const std::vector<Group>& groups);

/// For each part, what `order` states among the items whose `part_of` is that part. Items keep their numbers.
std::vector<std::vector<Chain>> chains_by_part(const PartialOrder& order, const std::vector<int>& part_of,
                                               std::size_t parts);

/// The statements as an order over `items`, which ascend and become 0, 1, ...
PartialOrder order_over(const Group& items, std::vector<Chain> chains, std::vector<Report> reports = {});

/// For each item, its place in `order`, which holds them all.
std::vector<Item> places_in(std::span<const Item> order);

/// first, first + 1, ..., last.
Group items_between(Item first, Item last);
inline Group all_items(int count) { return items_between(0, count - 1); }

}  // namespace mallownet

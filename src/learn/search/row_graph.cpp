#include <algorithm>
#include <utility>

#include "learn/search/surrogate.hpp"

namespace mallownet {
namespace {

using Link = RowGraph::Link;

// Between two large ties, an even sample of the links guides the search as well as all of them.
std::vector<Link> thinned_diagram(const Relations& relations) {
  constexpr std::size_t enough = 8;
  std::vector<std::size_t> winners;
  for (const Reach& reach : relations.winners) winners.push_back(reach.direct.count());
  std::vector<Link> links;
  for (int winner = 0; winner < std::ssize(relations.losers); ++winner) {
    const std::size_t losers = relations.losers[winner].direct.count();
    std::size_t turn = winner;
    for_each_bit(relations.losers[winner].direct, [&](int loser) {
      const std::size_t stride = std::max<std::size_t>(std::min(losers, winners[loser]) / enough, 1);
      if (turn++ % stride == 0) links.push_back({winner, loser});
    });
  }
  return links;
}

// Sorts the links breadth first. Returns whether they form a forest.
bool sort_outward(std::vector<Link>& links, std::size_t items) {
  std::vector<std::vector<int>> links_of(items);
  for (int l = 0; l < std::ssize(links); ++l)
    for (const int end : {links[l].winner, links[l].loser}) links_of[end].push_back(l);
  std::vector<Link> sorted;
  std::vector<bool> is_taken(links.size());
  std::vector<bool> is_reached(items);
  bool is_forest = true;
  for (int root = 0; root < std::ssize(links_of); ++root) {
    if (is_reached[root]) continue;
    is_reached[root] = true;
    std::vector<int> queue{root};
    for (std::size_t next = 0; next < queue.size(); ++next)
      for (const int l : links_of[queue[next]]) {
        if (is_taken[l]) continue;
        is_taken[l] = true;
        sorted.push_back(links[l]);
        const int other = links[l].winner + links[l].loser - queue[next];
        is_forest &= !is_reached[other];
        if (!is_reached[other]) queue.push_back(other);
        is_reached[other] = true;
      }
  }
  links = std::move(sorted);
  return is_forest;
}

int longest_chain(const Relations& relations) {
  std::vector<std::pair<std::size_t, int>> losers_first;
  losers_first.reserve(relations.losers.size());
  for (int item = 0; item < std::ssize(relations.losers); ++item)
    losers_first.emplace_back(relations.losers[item].all.count(), item);
  std::ranges::sort(losers_first);
  std::vector<int> depth(losers_first.size() + 1, 1);
  for (const auto& entry : losers_first)
    for_each_bit(relations.losers[entry.second].direct,
                 [&](int loser) { depth[entry.second] = std::max(depth[entry.second], depth[loser] + 1); });
  return std::ranges::max(depth);
}

}  // namespace

RowGraph::RowGraph(const PartialOrder& order) : items(items_named_by(order)) {
  if (items.empty()) return;
  const PartialOrder certain = order_over(items, order.chains());
  Relations relations(certain, all_items(certain.size()));
  links = thinned_diagram(relations);
  const auto index = [&](Item item) {
    return static_cast<int>(std::ranges::lower_bound(items, item) - items.begin());
  };
  const std::vector<Report> open = net_reports(order);
  for (const auto& [winner, loser, count] : open) links.push_back({index(winner), index(loser), count});
  settled = {count_of(order.reports()), (count_of(order.reports()) - count_of(open)) / 2};
  if (!sort_outward(links, items.size())) round_trips = 2;
  depth = longest_chain(relations);
  for (Reach& reach : relations.losers) losers.push_back(std::move(reach.all));
}

}  // namespace mallownet

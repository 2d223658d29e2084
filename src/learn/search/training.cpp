#include "learn/search/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/sequences.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

using Link = RowGraph::Link;

// Between two large ties, an even sample of the links guides the search as well as all of them.
std::vector<Link> thinned_diagram(const Relations& relations) {
  constexpr std::size_t enough = 8;
  const auto winners =
      transformed(relations.winners, [](const Reach& reach) { return reach.direct.count(); });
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
  Group losers_first = all_items(int_size(relations.losers));
  std::ranges::sort(losers_first, {}, [&](int item) { return relations.losers[item].all.count(); });
  std::vector<int> depth(losers_first.size() + 1, 1);
  for (const int item : losers_first)
    for_each_bit(relations.losers[item].direct,
                 [&](int loser) { depth[item] = std::max(depth[item], depth[loser] + 1); });
  return std::ranges::max(depth);
}

}  // namespace

RowGraph::RowGraph(const PartialOrder& order) : items(items_named_by(order)) {
  if (items.empty()) return;
  const PartialOrder certain = order_over(items, order.chains());
  Relations relations(certain, all_items(certain.size()));
  links = thinned_diagram(relations);

  const std::vector<Report> open = net_reports(order);
  for (const auto& [winner, loser, count] : open)
    links.push_back({count_less(items, winner), count_less(items, loser), count});
  settled = {count_of(order.reports()), (count_of(order.reports()) - count_of(open)) / 2};
  if (!sort_outward(links, items.size())) round_trips = 2;
  depth = longest_chain(relations);
  pairs = open.size();
  for (Reach& reach : relations.losers) pairs += losers.emplace_back(std::move(reach.all)).count();
}

TrainingData::TrainingData(const Dataset& data, bool needs_graphs, const Budget& budget)
    : rows(data), named(data.names.size()) {
  constexpr double most_voters = 1e7;  // Past this, a sum's rounding would pass for a gain.
  const double voters = sum_of(rows.voters);
  const double wanted = std::max(std::min(voters, most_voters), static_cast<double>(rows.size()));
  scale = std::ldexp(1, std::ilogb(wanted / voters));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double share = rows.voters[i] / voters;
    for (const Item item : items_named_by(rows.rows[i]->order)) named[item] += share;
    reports += share * count_of(rows.rows[i]->order.reports());
    rows.voters[i] *= scale;
  }
  if (needs_graphs) graphs.resize(rows.size(), RowGraph(PartialOrder()));
  parallel_for(graphs.size(), [&](std::size_t i) {
    budget.check();
    graphs[i] = RowGraph(rows.rows[i]->order);
  });
}

}  // namespace mallownet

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

// Sorts the links by when a breadth-first search has reached both their ends.
void sort_outward(std::vector<Link>& links, int items) {
  std::vector<Group> neighbours(items);
  for (const Link& link : links) {
    neighbours[link.winner].push_back(link.loser);
    neighbours[link.loser].push_back(link.winner);
  }
  Group queue;
  std::vector turn(items, -1);
  const auto reach = [&](int item) {
    if (turn[item] >= 0) return;
    turn[item] = int_size(queue);
    queue.push_back(item);
  };
  for (int root = 0, next = 0; root < items; ++root)
    for (reach(root); next < int_size(queue); ++next) std::ranges::for_each(neighbours[queue[next]], reach);
  std::ranges::stable_sort(links, {},
                           [&](const Link& link) { return std::max(turn[link.winner], turn[link.loser]); });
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
  sort_outward(links, certain.size());

  // Each item of a chain beats more items than the next one does, so their counts all differ.
  std::vector<std::size_t> beaten;
  for (Reach& reach : relations.losers) beaten.push_back(losers.emplace_back(std::move(reach.all)).count());
  pairs = open.size() + sum_of(beaten);
  sort_unique(beaten);
  depth = int_size(beaten);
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

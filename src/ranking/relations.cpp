#include "ranking/relations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mallownet/error.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

constexpr std::size_t max_linked = 20'000;  // The closure is quadratic: 200 MB here.

std::vector<Reach> losers_of_each(const PartialOrder& order) {
  const OrderGraph graph(order);
  const std::vector<int> sorted = graph.sorted();

  // Losers come first, so an item's closure is its stated losers and their closures. Its arcs in the Hasse
  // diagram are the losers in none of those closures. So `direct` collects the closures, and is inverted
  // last. A gate before a large group keeps the union for its winners to share.
  constexpr std::size_t large_group = 8;
  std::vector<Reach> reach(graph.size());
  const auto add_group = [&](Reach& to, int gate) {
    for (const Item loser : graph.after(gate)) {
      to.direct |= reach[loser].all;
      to.all.set(loser);
    }
  };
  for (auto vertex = sorted.rbegin(); vertex != sorted.rend(); ++vertex) {
    if (!graph.is_item(*vertex) && graph.after(*vertex).size() < large_group) continue;
    Reach& here = reach[*vertex] = {Bits(order.size()), Bits(order.size())};
    if (!graph.is_item(*vertex)) {
      add_group(here, *vertex);
      continue;
    }
    for (const int gate : graph.after(*vertex)) {
      if (reach[gate].all.empty()) {
        add_group(here, gate);
      } else {
        here.all |= reach[gate].all;
        here.direct |= reach[gate].direct;
      }
    }
    here.all |= here.direct;
  }
  reach.resize(order.size());
  for (Reach& item : reach) item.direct ^= item.all;
  return reach;
}

}  // namespace

OrderGraph::OrderGraph(int items, std::span<const Chain> chains) : items_(items), arcs_(items_) {
  std::vector<int> start(items_ + 1);
  for (const Chain& chain : chains)
    for (std::size_t g = 0; g + 1 < chain.size(); ++g)
      for (const Item item : chain[g]) ++start[item + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  gates_by_item_.resize(start.back());
  for (Item item = 0; item < items_; ++item)
    arcs_[item] = std::span(gates_by_item_).subspan(start[item], start[item + 1] - start[item]);

  for (const Chain& chain : chains)
    for (std::size_t g = 0; g + 1 < chain.size(); ++g) {
      for (const Item item : chain[g]) gates_by_item_[start[item]++] = size();
      arcs_.emplace_back(chain[g + 1]);
    }
}

std::vector<int> OrderGraph::sorted() const {
  std::vector<int> waiting(size());
  for (const auto& arcs : arcs_)
    for (const int to : arcs) ++waiting[to];
  std::vector<int> order;
  order.reserve(size());
  for (int vertex = 0; vertex < size(); ++vertex)
    if (waiting[vertex] == 0) order.push_back(vertex);
  for (std::size_t next = 0; next < order.size(); ++next)
    for (const int to : arcs_[order[next]])
      if (--waiting[to] == 0) order.push_back(to);
  return order;
}

Relations::Relations(const PartialOrder& order, const Group& also_linked, const Chain& grades)
    : graded(grades.size() > 1),
      grade(graded ? group_of_each(order.size(), grades) : std::vector(order.size(), 0)),
      index(order.size(), -1),
      reports(order.reports()) {
  std::vector<Chain> within;
  for (auto& chains : chains_by_part(order, grade, graded ? grades.size() : 1))
    std::ranges::move(chains, std::back_inserter(within));
  linked = items_named_by(PartialOrder(order.size(), within, reports));
  append(linked, also_linked);
  sort_unique(linked);
  for (int l = 0; const Item item : linked) index[item] = l++;
  if (linked.size() > max_linked)
    throw LimitError(fmt::format("the evidence ties {} items into one piece, and the limit is {}",
                                 show_count(linked.size()), show_count(max_linked)));

  losers = losers_of_each(order_over(linked, within));
  for (Chain& chain : within) std::ranges::reverse(chain);
  winners = losers_of_each(order_over(linked, std::move(within)));
  rivals.resize(linked.size());
  for (const Report& report : reports) {
    if (report.winner > report.loser && times_reported(report.loser, report.winner) > 0) continue;  // Listed.
    rivals[index[report.winner]].push_back(index[report.loser]);
    rivals[index[report.loser]].push_back(index[report.winner]);
  }
}

}  // namespace mallownet

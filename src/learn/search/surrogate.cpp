#include "learn/search/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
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

// No message is smaller, so that a product of two stays in range and dividing by one undoes it.
constexpr double faintest = 1e-140;

// Expectation propagation. Each link is replaced by a function of either end's time, its message to that end,
// and a scale. A visit takes the two messages out of the beliefs, and puts in those that make the beliefs
// exact for the true link. The product of all that was divided out on the way is the row's probability.
class Messages {
 public:
  Messages(int cells, double noise) : cells_(cells), wrong_odds_(noise / (1 - noise)) {}

  const Beliefs& beliefs() const { return beliefs_; }

  double settle(const RowGraph& graph, const Matrix& densities) {
    const int links = int_size(graph.links);
    if (beliefs_.times.rows() < std::ssize(graph.items)) beliefs_.times = Matrix(graph.items.size(), cells_);
    if (messages_.rows() < 2 * links) messages_ = Matrix(2 * graph.links.size(), cells_);
    for (std::size_t i = 0; i < graph.items.size(); ++i)
      std::ranges::copy(densities[graph.items[i]], beliefs_.times[i].begin());
    std::fill_n(messages_.cells().begin(), 2 * graph.links.size() * cells_, 1.0);
    scales_.assign(links, 1);
    beliefs_.holds.resize(links);
    double sum = 0;
    for (int trip = 0; trip < graph.round_trips; ++trip) {
      for (int l = links - 1 - (trip > 0); l >= 0; --l) sum += visit(graph.links[l], l);
      for (int l = 1; l < links; ++l) sum += visit(graph.links[l], l);
    }
    return sum;
  }

 private:
  double visit(const RowGraph::Link& link, std::size_t l) {
    const std::span<double> winner = beliefs_.times[link.winner];
    const std::span<double> loser = beliefs_.times[link.loser];
    const std::span<double> to_winner = messages_[2 * l];
    const std::span<double> to_loser = messages_[2 * l + 1];
    for (int g = 0; g < cells_; ++g) winner[g] /= to_winner[g];
    for (int g = 0; g < cells_; ++g) loser[g] /= to_loser[g];
    double before = 0;
    double after = 0;
    for (int g = 0, h = cells_ - 1; h >= 0; ++g, --h) {  // Within one cell, either order is as likely.
      to_loser[g] = before + winner[g] / 2;
      before += winner[g];
      to_winner[h] = after + loser[h] / 2;
      after += loser[h];
    }
    const double broken = link.reports == 0   ? faintest
                          : link.reports == 1 ? wrong_odds_
                                              : std::pow(wrong_odds_, link.reports) + faintest;
    const double in_order = dot(winner, to_winner) / (before * after);
    const double chance = broken + (1 - broken) * in_order;
    beliefs_.holds[l] = in_order / chance;
    absorb(winner, to_winner, broken, (1 - broken) / after, 1 / (before * chance));
    absorb(loser, to_loser, broken, (1 - broken) / before, 1 / (after * chance));
    return std::log((before * std::exchange(scales_[l], chance)) * (after * chance));
  }

  void absorb(std::span<double> belief, std::span<double> message, double least, double to_chance,
              double to_unit) const {
    for (int g = 0; g < cells_; ++g) {
      message[g] = least + message[g] * to_chance;
      belief[g] *= message[g] * to_unit;
    }
  }

  int cells_;
  double wrong_odds_;
  Beliefs beliefs_;
  Matrix messages_;
  std::vector<double> scales_;
};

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
  for (Reach& reach : relations.losers) losers.push_back(std::move(reach.all));
}

Surrogate::Surrogate(const DistinctRows& rows, const Budget& budget, bool fits_noise)
    : budget_(&budget), mentions_(rows.data->names.size()), fits_noise_(fits_noise) {
  std::vector<RowGraph> graphs(rows.size(), RowGraph(PartialOrder()));
  parallel_for(rows.size(), [&](std::size_t i) { graphs[i] = RowGraph(rows.rows[i]->order); });
  for (const RowGraph& graph : graphs) {
    link_visits_ += 2.0 * graph.round_trips * graph.links.size();
    depth_ = std::max(depth_, graph.depth);
  }
  graphs_ = std::make_shared<const std::vector<RowGraph>>(std::move(graphs));
  weigh(rows.voters);
  unit_ = std::min(sum_of(voters_) / rows.size(), 1.0);
}

void Surrogate::weigh(std::vector<double> voters) {
  voters_ = std::move(voters);
  std::ranges::fill(mentions_, 0);
  reports_ = 0;
  for (std::size_t i = 0; i < voters_.size(); ++i) {
    for (const Item item : (*graphs_)[i].items) mentions_[item] += voters_[i];
    reports_ += voters_[i] * (*graphs_)[i].settled.all;
  }
}

int Surrogate::cells_for(const Model& model) const {
  if (fixed_cells_ > 0) return fixed_cells_;
  double steepness = 0;  // About how many widths of a density the ranking is long.
  for (const Model::Node& node : model.nodes()) steepness += std::min(node.theta, 1.0);
  const double cells = std::max({24.0, 3.0 * depth_, 3 * steepness});
  return 4 * static_cast<int>(std::ceil(std::min(cells, 2048.0) / 4));
}

double Surrogate::pass_seconds(int cells) const {
  return cells * (costs::link_cell * link_visits_ + costs::density_cell * items());
}

Pass Surrogate::pass(const Matrix& densities, double noise, const Visit& visit) const {
  const int cells = densities.columns();
  const double worth = costs::link_cell * link_visits_ * cells / costs::worth_threads;
  const auto shares = static_cast<std::size_t>(visit ? 1 : std::clamp(worth, 1.0, 8.0));
  std::vector<Pass> parts(std::min(shares, voters_.size()));
  std::vector<double> rows(voters_.size());
  parallel_for(parts.size(), [&](std::size_t share) {
    budget_->check();
    Pass& part = parts[share];
    part.times = Matrix(items(), cells);
    Messages messages(cells, noise);
    for (std::size_t i = share; i < voters_.size(); i += parts.size()) {
      if (voters_[i] == 0) continue;
      const RowGraph& graph = (*graphs_)[i];
      vectorised([&] {
        rows[i] = messages.settle(graph, densities) + graph.settled.log_probability(noise);
        for (std::size_t j = 0; j < graph.items.size(); ++j)
          add_scaled(part.times[graph.items[j]], voters_[i], messages.beliefs().times[j]);
      });
      part.log_likelihood += voters_[i] * rows[i];
      part.reports.wrong += voters_[i] * graph.settled.wrong;
      for (std::size_t l = 0; graph.settled.all > 0 && l < graph.links.size(); ++l)
        part.reports.wrong += voters_[i] * graph.links[l].reports * (1 - messages.beliefs().holds[l]);
      if (visit) visit(graph, voters_[i], messages.beliefs());
    }
  });
  for (std::size_t share = 1; share < parts.size(); ++share) {
    parts[0].log_likelihood += parts[share].log_likelihood;
    parts[0].reports.wrong += parts[share].reports.wrong;
    add_scaled(parts[0].times.cells(), 1, parts[share].times.cells());
  }
  parts[0].reports.all = reports_;
  parts[0].rows = std::move(rows);
  return std::move(parts[0]);
}

}  // namespace mallownet

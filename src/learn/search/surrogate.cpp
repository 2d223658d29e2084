#include "learn/search/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/search/residuals.hpp"
#include "learn/search/times.hpp"
#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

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
    for (int l = links - 1; l >= 0; --l) sum += visit(graph.links[l], l);
    for (int l = 1; l < links; ++l) sum += visit(graph.links[l], l);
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

Pass Surrogate::pass(const Matrix& densities, double noise, Voters voters, const Visit& visit) const {
  constexpr double most_shares = 8;  // Each has a table of times to itself.
  const double seconds = pass_seconds(voters);
  clock_.spend(seconds);
  const double shares = visit ? 1 : std::clamp(seconds / costs::worth_threads, 1.0, most_shares);
  std::vector<Pass> parts(std::min(static_cast<std::size_t>(shares), voters.size()));
  std::vector<double> rows(voters.size());
  parallel_for(parts.size(), [&](std::size_t share) {
    clock_.guard().check();
    Pass& part = parts[share];
    part.times = Matrix(densities.rows(), cells_);
    Messages messages(cells_, noise);
    for (std::size_t i = share; i < voters.size(); i += parts.size()) {
      if (voters[i] == 0) continue;
      const RowGraph& graph = data_.graphs[i];
      vectorised([&] {
        rows[i] = messages.settle(graph, densities) + graph.settled.log_probability(noise);
        for (std::size_t j = 0; j < graph.items.size(); ++j)
          add_scaled(part.times[graph.items[j]], voters[i], messages.beliefs().times[j]);
      });
      if (visit) visit(graph, voters[i], messages.beliefs());
      if (noise == 0) continue;
      ReportCounts reports = graph.settled;
      for (std::size_t l = 0; l < graph.links.size(); ++l)
        reports.wrong += graph.links[l].reports * (1 - messages.beliefs().holds[l]);
      part.by_noise += voters[i] * noise_derivative(reports, noise);
    }
  });
  for (std::size_t share = 1; share < parts.size(); ++share) {
    parts[0].by_noise += parts[share].by_noise;
    add_scaled(parts[0].times.cells(), 1, parts[share].times.cells());
  }
  parts[0].rows = std::move(rows);
  return std::move(parts[0]);
}

double Surrogate::pass_seconds(Voters voters) const {
  constexpr int overhead = 24;  // Starting a visit takes as long as so many cells.
  double visits = 0;
  for (std::size_t i = 0; i < voters.size(); ++i)
    if (voters[i] > 0) visits += 2.0 * data_.graphs[i].links.size();
  return (cells_ + overhead) * costs::link_cell * visits + cells_ * costs::density_cell * data_.items();
}

// The grid must resolve both the longest chain and the model's densities. It only ever gets finer, so that
// the values of successive models compare.
Criterion Surrogate::criterion(const Mixture& mixture, Voters voters) {
  constexpr double cells_per_step = 3;
  constexpr double most_cells = 2048;
  constexpr int packet = 4;
  double steps = 0;
  for (const RowGraph& graph : data_.graphs) steps = std::max<double>(steps, graph.depth);
  for (const Candidate& cluster : mixture.clusters) {
    double widths = 0;  // About how many widths of a density the ranking is long.
    for (const Model::Node& node : cluster.model.nodes()) widths += std::min(node.theta, 1.0);
    steps = std::max(steps, widths);
  }
  cells_ =
      std::max(cells_, packet * static_cast<int>(std::min(cells_per_step * steps, most_cells) / packet + 1));
  return criterion_up_to(steepest, tolerance, mixture, voters);
}

RowTerms Surrogate::terms(const Candidate& cluster, Voters voters) {
  const Densities densities(cluster, cells_);
  const double noise = cluster.model.noise();
  const Pass whole = pass(densities.table(), noise, voters);
  return {whole.rows, [=, this](Voters members) {
            const Pass own =
                std::ranges::equal(members, voters) ? whole : pass(densities.table(), noise, members);
            std::vector<double> gradient = densities.gradient(own.times);
            gradient.push_back(own.by_noise);
            return gradient;
          }};
}

Matrix Surrogate::residuals(const Candidate& cluster, Voters voters) {
  const Densities densities(cluster, cells_);
  PairResiduals found(densities.table());
  const auto visit = std::bind_front(&PairResiduals::add, &found);
  return found.in_all(pass(densities.table(), cluster.model.noise(), voters, visit).times);
}

}  // namespace mallownet

#include "estimate/logistic_proposal.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "numeric/spans.hpp"
#include "ranking/groups.hpp"
#include "ranking/relations.hpp"

namespace mallownet {

// Ordered items lie about 4 / k apart, and a cell should be narrower than that.
int LogisticProposal::cells_for(double theta, const Group& named) {
  constexpr double most_cells = 1 << 14;
  const double period = theta * (named.back() - named.front()) + 2 * margin;
  return static_cast<int>(std::min(period * std::max(named.size() / 2.0, 2.0), most_cells));
}

LogisticProposal::LogisticProposal(double theta, double noise, const PartialOrder& evidence,
                                   const Group& named)
    : centres_(transformed(named, [theta](Item item) { return theta * item; })),
      cells_(cells_for(theta, named)),
      width_((end() - start()) / cells_),
      order_(all_items(int_size(named))),
      links_(named.size()),
      partners_(named.size()),
      lookahead_(named.size(), cells_),
      tails_(named.size(), cells_ + 1) {
  const Relations relations(order_over(named, evidence.chains(), evidence.reports()));
  std::ranges::stable_sort(order_, {}, [&](int item) { return relations.winners[item].all.count(); });
  const std::vector<int> turn = places_in(order_);
  const auto add = [&](int winner, int loser, double cost) {
    partners_[winner].push_back(loser);
    partners_[loser].push_back(winner);
    if (turn[winner] < turn[loser]) return links_[loser].push_back({winner, cost});
    links_[winner].push_back({loser, -cost});
    log_scale_ -= cost;
  };
  for (const auto& [winner, loser] : relations.hasse_diagram()) add(winner, loser, HUGE_VAL);
  for (const auto& [winner, loser, count] : relations.reports)
    add(winner, loser, -count * log_wrong_odds(noise));

  constexpr double least_log = -600;  // No cell's share is 0, so every order can be drawn.
  for (auto item = order_.rbegin(); item != order_.rend(); ++item) {
    // The times are confined to the grid, so their densities are scaled up.
    log_scale_ -= std::log1p(-std::exp(-log1p_exp(centres_[*item] - start())) -
                             std::exp(-log1p_exp(end() - centres_[*item])));
    const std::span<double> tail = tails_[*item];
    for (int cell = 0; cell < cells_; ++cell)
      tail[cell] = log_density(*item, start() + (cell + 0.5) * width_) + lookahead_[*item][cell];
    to_shares(tail.first(cells_));
    for (int cell = cells_ - 1; cell >= 0; --cell) tail[cell] += tail[cell + 1] + std::exp(least_log);
    for (const Link& link : links_[*item])
      for (int cell = 0; cell < cells_; ++cell)
        lookahead_[link.other][cell] += log_message(*item, link, cell);
  }
}

double LogisticProposal::log_density(int item, double time) const {
  return time - centres_[item] - 2 * log1p_exp(time - centres_[item]);
}

double LogisticProposal::log_message(int item, const Link& link, int cell) const {
  constexpr double steepest = 30;  // A sharper message would magnify the rounding of 1 - behind.
  const double senders = links_[item].size();
  const double behind = (tails_[item][cell] + tails_[item][cell + 1]) / 2;
  const double ahead = std::max(1 - behind, 0.0) * std::exp(std::min(-senders * link.cost, steepest));
  return std::log(behind + ahead) / senders;
}

int LogisticProposal::cell_of(double time) const {
  return std::min(static_cast<int>((time - start()) / width_), cells_ - 1);
}

// The partners' times cut the grid into spans, within which the comparisons weigh the same. This draws a span
// and a time in it, and returns ln of the factor for the particle's weight. `links` and `spans` are scratch.
double LogisticProposal::draw_time(int item, std::span<double> times, std::vector<Link>& links,
                                   std::vector<double>& spans, Random& random) const {
  const std::span<const double> tail = tails_[item];
  links = links_[item];
  std::ranges::sort(links, std::greater(), [&](const Link& link) { return times[link.other]; });
  // The share of the proposal that lies behind the partner with so many others behind it.
  const auto behind = [&](int index) {
    if (index < 0 || index == int_size(links)) return index < 0 ? 0 : tail[0];
    const double time = times[links[index].other];
    return std::lerp(tail[cell_of(time)], tail[cell_of(time) + 1], (time - start()) / width_ - cell_of(time));
  };
  spans.assign(1, std::log(behind(0)));
  double log_weight = 0;
  for (double cost = 0; const Link& link : links) {
    log_weight -= log_message(item, link, cell_of(times[link.other]));
    const int passed = int_size(spans);
    if ((cost += link.cost) < HUGE_VAL) spans.push_back(std::log(behind(passed) - behind(passed - 1)) - cost);
  }
  log_weight += to_shares(spans);

  const int span = random.by_share(spans);
  const double share = std::lerp(behind(span), behind(span - 1), random.uniform());
  const int cell = static_cast<int>(
      std::upper_bound(tail.begin() + 1, tail.end() - 1, share, std::greater()) - tail.begin() - 1);
  const double in_cell = tail[cell] - tail[cell + 1];
  times[item] = start() + (cell + (tail[cell] - share) / in_cell) * width_;
  return log_weight + log_density(item, times[item]) + lookahead_[item][cell] + std::log(width_ / in_cell);
}

double LogisticProposal::draw(Matrix& times, Random& random) const {
  const int particles = times.rows();
  Matrix resampled = times;
  std::vector<double> shares(particles);
  std::vector<Link> links;
  std::vector<double> spans;
  double log_total = log_scale_;
  for (const int item : order_) {
    for (int p = 0; p < particles; ++p) shares[p] = draw_time(item, times[p], links, spans, random);
    log_total += to_shares(shares) - std::log(particles);
    // Systematic resampling keeps each particle as often as its share, to the nearest whole number.
    double credit = random.uniform();
    for (int p = 0, from = -1; p < particles; ++p, --credit) {
      while (credit < 1 && from + 1 < particles) credit += particles * shares[++from];
      std::ranges::copy(times[from], resampled[p].begin());
    }
    std::swap(times, resampled);
  }
  return log_total;
}

}  // namespace mallownet

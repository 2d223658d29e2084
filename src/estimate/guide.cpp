#include "estimate/guide.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "numeric/quick_math.hpp"
#include "numeric/spans.hpp"
#include "numeric/vectorised.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

constexpr std::size_t links_kept = 6;  // For each item. More would mostly count the same evidence again.

int count_of(const Relations& relations, End end, Item item) {
  const int index = relations.index[item];
  return index < 0
             ? 0
             : static_cast<int>((end == from_top ? relations.losers : relations.winners)[index].all.count());
}

void add_to(std::vector<float>& sums, auto terms) {
  std::transform(sums.begin(), sums.end(), terms, sums.begin(), std::plus());
}

// Integrals of exp(curve) from each time on, as logarithms. The curve is taken as straight between times.
class TailIntegrator {
 public:
  explicit TailIntegrator(std::size_t points) : peak_(points), cell_(points), decay_(points) {}

  // `beyond` is the integral past the last time, over the value there.
  void operator()(const float* __restrict curve, float beyond, float* __restrict tail) {
    const int last = int_size(peak_) - 1;
    float* __restrict peak = peak_.data();  // The highest value from each time on, which is the unit there.
    float* __restrict cell = cell_.data();
    float* __restrict decay = decay_.data();
    float highest = curve[last];
    for (int t = last; t >= 0; --t) peak[t] = highest = std::max(highest, curve[t]);
    for (int t = 0; t < last; ++t) {
      const float rise = std::abs(curve[t + 1] - curve[t]);
      const float narrowing =
          rise + 1 / (1 + rise * (1.0F / 2 + rise * (1.0F / 6 + rise * (1.0F / 24))));  // r/(1-e^-r)
      cell[t] = quick_exp((curve[t] + curve[t + 1] + rise) / 2 - peak[t]) / narrowing;
      decay[t] = quick_exp(peak[t + 1] - peak[t]);
    }
    float sum = cell[last] = beyond;
    for (int t = last - 1; t >= 0; --t) cell[t] = sum = cell[t] + decay[t] * sum;
    for (int t = 0; t <= last; ++t) tail[t] = peak[t] + quick_log(cell[t]);
  }

 private:
  std::vector<float> peak_;
  std::vector<float> cell_;
  std::vector<float> decay_;
};

}  // namespace

Guide::Guide(const PairCosts& costs, const Relations& relations)
    : costs_(costs), relations_(relations), links_of_(size()), winners_first_(all_items(size())) {
  const int width = (size() + lanes - 1) / lanes * lanes;
  for (Course& course : courses_) {
    course.penalty = Matrix(size(), width);
    course.lookahead = Matrix(size() + 1, width);
    course.followers.resize(size());
  }
  std::vector<int> winners(size());
  for (Item item = 0; item < size(); ++item) winners[item] = count_of(relations, from_bottom, item);
  std::ranges::stable_sort(winners_first_, {}, [&](Item item) { return winners[item]; });

  auto diagram = relations.hasse_diagram();
  std::ranges::stable_sort(diagram, {},
                           [&](auto pair) { return winners[pair.second] - winners[pair.first]; });
  std::vector<bool> starts_chain(size(), true);
  std::vector<bool> ends_chain = starts_chain;
  for (const auto& [winner, loser] : diagram) {
    if (ends_chain[winner] && starts_chain[loser]) {  // The arc joins two chains into one.
      ends_chain[winner] = starts_chain[loser] = false;
      --chains_;
    }
    auto& losers = courses_[from_top].followers[winner];
    auto& rivals = courses_[from_bottom].followers[loser];
    losers.push_back(loser);
    rivals.push_back(winner);
    if (std::min(losers.size(), rivals.size()) > links_kept) continue;
    for (const Item item : {winner, loser}) links_of_[item].push_back(int_size(links_));
    links_.push_back({{winner, loser}, {Curve(size() + 1), Curve(size() + 1)}});
  }
}

Cost Guide::cost(const PartialOrder& evidence, std::size_t draws) {
  const int items = evidence.size();
  const double links = std::min(count_stated_pairs(evidence), 2.0 * links_kept * items);
  const double width = items + lanes;
  return {width * (costs::guide_point * (items + links) + costs::guide_pair * items * (draws + 8.0)),
          width * (items * (4 * sizeof(double) + sizeof(float)) + 2 * links * sizeof(float))};
}

void Guide::learn(std::span<const Ranking> draws, double cap) {
  set_penalties(draws, cap);
  parallel_for(2, [&](std::size_t end) { set_usual_penalties(static_cast<End>(end), draws); });
  std::vector<Curve> fields(size(), Curve(size() + 1));  // -H, from the top.
  for (Item item = 0; item < size(); ++item)
    for (int t = 0; t <= size(); ++t)
      fields[item][t] = static_cast<float>(courses_[from_top].lookahead[t][item] +
                                           courses_[from_bottom].lookahead[size() - t][item]);
  for (const End end : {from_top, from_bottom}) propagate(end, fields);
}

void Guide::set_penalties(std::span<const Ranking> draws, double cap) {
  const std::vector<std::vector<int>> ranks = transformed(draws, places_in);
  for (Course& course : courses_) course.opening_penalties.assign(course.penalty.columns(), 0);
  log_scale_ = costs_.log_weight();

  std::vector<double> losing(size());
  std::vector<int> ahead(size());  // In how many draws each item beats b.
  const double one_draw = 1.0 / std::max<std::size_t>(draws.size(), 1);
  vectorised([&] {
    for (Item b = 0; b < size(); ++b) {
      costs_.of_losing(b, losing, cap);
      std::ranges::fill(ahead, 0);
      for (const std::vector<int>& rank : ranks)
        std::transform(rank.begin(), rank.end(), ahead.begin(), ahead.begin(),
                       [own = rank[b]](int other, int count) { return count + (other < own); });

      const std::span<double> b_second = courses_[from_top].penalty[b];
      const std::span<double> b_first = courses_[from_bottom].penalty[b];
      for (Item a = 0; a < size(); ++a) {
        b_first[a] = -losing[a] * (draws.empty() ? 0.5 : ahead[a] * one_draw);
        b_second[a] = b_first[a] + losing[a];
      }
      for (Item a = b + 1; a < size(); ++a) log_scale_ += b_first[a];
      // A pair that the evidence settles always pays the same, so it has no centred penalty.
      if (const int index = relations_.index[b]; index >= 0)
        for (const bool a_wins : {true, false})
          for_each_bit((a_wins ? relations_.winners : relations_.losers)[index].all, [&](int other) {
            const Item a = relations_.linked[other];
            if (a > b) log_scale_ -= a_wins ? b_second[a] : b_first[a];
            b_first[a] = b_second[a] = 0;
          });
      for (Course& course : courses_) add_scaled(course.opening_penalties, 1, course.penalty[b]);
    }
  });
}

// Starts each lookahead at minus the centred penalty that the item would usually pay at that level.
void Guide::set_usual_penalties(End end, std::span<const Ranking> draws) {
  Course& course = courses_[end];
  std::ranges::fill(course.lookahead[size()], 0);
  vectorised([&] {
    for (int level = size() - 1; level >= 0; --level) {
      const std::span<double> row = course.lookahead[level];
      std::ranges::copy(course.lookahead[level + 1], row.begin());
      for (const Ranking& draw : draws)
        add_scaled(row, -1.0 / draws.size(),
                   course.penalty[draw[end == from_top ? level : size() - 1 - level]]);
    }
  });
}

// Followers go first. Messages from the other end are those of its last pass.
void Guide::propagate(End end, const std::vector<Curve>& fields) {
  const int last = size();
  TailIntegrator integrate(last + 1);
  Curve belief(last + 1);
  Curve other(last + 1);

  vectorised([&] {
    for (int i = 0; i < size(); ++i) {
      const Item item = winners_first_[end == from_top ? size() - 1 - i : i];
      belief = fields[item];
      if (end == from_bottom) std::ranges::reverse(belief);
      for (const int link : links_of_[item])
        if (links_[link].leader[end] == item) add_to(belief, links_[link].message[end].begin());
      // One more unit of time lies past the last, which the item shares with all that follow it.
      const float beyond = 1.0F / static_cast<float>(1 + count_of(relations_, end, item));
      integrate(belief.data(), beyond, other.data());
      for (int t = 0; t <= last; ++t) courses_[end].lookahead[t][item] += other[t] - belief[t];

      for (const int link : links_of_[item])
        if (links_[link].leader[end] != item) add_to(belief, links_[link].message[opposite(end)].rbegin());
      for (const int link : links_of_[item]) {
        if (links_[link].leader[end] == item) continue;
        Curve& message = links_[link].message[end];
        std::transform(belief.begin(), belief.end(), links_[link].message[opposite(end)].rbegin(),
                       other.begin(), std::minus());
        integrate(other.data(), beyond, message.data());
        std::ranges::transform(message, message.begin(),
                               [all = message[0]](float tail) { return tail - all; });
      }
    }
  });
}

}  // namespace mallownet

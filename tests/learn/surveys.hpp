#pragma once

#include <algorithm>
#include <string>

#include "mallownet/dataset.hpp"
#include "mallownet/fit.hpp"
#include "ranking/brute_force.hpp"
#include "ranking/graded.hpp"

// Data sets in which each voter draws a ranking from a model and tells part of it.
namespace mallownet::surveys {

inline constexpr Family families[] = {Family::mallows, Family::generalized_mallows, Family::tree};

inline bool says(const Fit& result, std::string_view words) {
  return std::ranges::any_of(caveats(result),
                             [&](const std::string& note) { return note.find(words) != std::string::npos; });
}

inline Dataset of_rows(int items, const std::vector<std::vector<Chain>>& rows) {
  std::vector<std::string> names(items);
  for (Item item = 0; item < items; ++item) names[item] = std::to_string(item);
  Dataset data{"survey", names, {}, true};
  for (const std::vector<Chain>& chains : rows)
    data.rows.push_back({PartialOrder(items, chains), 1, "", static_cast<int>(data.rows.size()) + 1});
  return data;
}

/// The model's item i is called names[i], so that no fit can lean on the numbering.
template <class Tell>
Dataset ask(const Model& model, const Ranking& names, int voters, Random& random, Tell tell) {
  std::vector<std::vector<Chain>> rows;
  for (Ranking& ranking :
       graded_sample(model, {brute_force::identity(model.size())}, voters, random.bits())) {
    for (Item& item : ranking) item = names[item];
    rows.push_back(tell(ranking, random));
  }
  return of_rows(model.size(), rows);
}

inline auto top(int k) {
  return [k](const Ranking& ranking, Random&) {
    Chain chain;
    for (int r = 0; r < k; ++r) chain.push_back({ranking[r]});
    chain.emplace_back(ranking.begin() + k, ranking.end());
    return std::vector<Chain>{chain};
  };
}

inline std::vector<Chain> ratings(const Ranking& ranking, Random& random) {
  Chain chain(1);
  for (const Item item : ranking) {
    if (random.below(2) == 0) chain.emplace_back();
    chain.back().push_back(item);
  }
  return {chain};
}

/// `count` rankings of `size` random items each. With a size of 2 it is a pairwise survey.
inline auto subsets(int count, int size) {
  return [count, size](const Ranking& ranking, Random& random) {
    std::vector<Chain> chains(count);
    for (Chain& chain : chains) {
      Ranking ranks = brute_force::shuffled(static_cast<int>(ranking.size()), random);
      std::sort(ranks.begin(), ranks.begin() + size);
      for (int i = 0; i < size; ++i) chain.push_back({ranking[ranks[i]]});
    }
    return chains;
  };
}

/// A pairwise survey as reports, each of which is turned round with the probability `noise`.
inline Dataset misreported(Dataset data, double noise, Random& random) {
  for (Row& row : data.rows) {
    std::vector<Report> reports;
    for (const Chain& pair : row.order.chains()) {
      const bool is_wrong = random.uniform() < noise;
      reports.push_back({pair[is_wrong][0], pair[!is_wrong][0]});
    }
    row.order = PartialOrder(row.order.size(), {}, reports);
  }
  return data;
}

/// Single games among players with normal skills, under the Bradley-Terry model.
inline Dataset league(std::span<const double> skills, int games, Random& random) {
  const int players = static_cast<int>(skills.size());
  std::vector<std::vector<Chain>> rows;
  for (int game = 0; game < games; ++game) {
    const Item a = random.below(players);
    const Item b = (a + 1 + random.below(players - 1)) % players;
    const bool first_wins = random.uniform() * (1 + std::exp(skills[b] - skills[a])) < 1;
    rows.push_back({{{first_wins ? a : b}, {first_wins ? b : a}}});
  }
  return of_rows(players, rows);
}

inline Ranking order_of(const ItemNames& names) {
  Ranking order;
  for (const std::string& name : names.all()) order.push_back(std::stoi(name));
  return order;
}

/// Over so many surveys of a Mallows model: the share of the items whose rank interval holds their place, and
/// the share of the thetas within 1.96 standard errors of the truth.
template <class Tell>
std::pair<double, double> coverage(const Model& truth, int voters, Tell tell, int surveys, int resamples,
                                   Random& random) {
  std::pair<double, double> shares;
  for (int survey = 0; survey < surveys; ++survey) {
    const Ranking names = brute_force::shuffled(truth.size(), random);
    const Fit result =
        fit(ask(truth, names, voters, random, tell), {.seed = random.bits(), .bootstrap = resamples});
    for (int place = 0; resamples > 0 && place < truth.size(); ++place) {
      const auto [low, high] = result.rank_intervals[result.model.names().at(std::to_string(names[place]))];
      shares.first += low <= place && place <= high ? 1.0 / surveys / truth.size() : 0;
    }
    const Parameter& theta = result.parameters[0];
    shares.second +=
        std::abs(theta.value - truth.node(0).theta) < 1.96 * theta.standard_error ? 1.0 / surveys : 0;
  }
  return shares;
}

/// Each row's probability, by listing every ranking once.
inline std::vector<double> enumerated_rows(const Model& model, const Ranking& order, const Dataset& data) {
  std::vector<double> mass(data.rows.size());
  double total = 0;
  Ranking ranking = brute_force::identity(model.size());
  do {
    const double weight = std::exp(-brute_force::penalty(model, ranking));
    total += weight;
    Ranking named = ranking;
    for (Item& item : named) item = order[item];
    for (std::size_t r = 0; r < mass.size(); ++r) {
      double chance = brute_force::obeys(named, data.rows[r].order);
      for (const Report& report : data.rows[r].order.reports()) {
        const bool is_right =
            std::ranges::find(named, report.winner) < std::ranges::find(named, report.loser);
        chance *= std::pow(is_right ? 1 - model.noise() : model.noise(), report.count);
      }
      mass[r] += weight * chance;
    }
  } while (std::ranges::next_permutation(ranking).found);
  for (double& row : mass) row /= total;
  return mass;
}

inline double enumerated_log_likelihood(const Model& model, const Ranking& order, const Dataset& data) {
  const std::vector<double> rows = enumerated_rows(model, order, data);
  double sum = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) sum += data.rows[r].count * std::log(rows[r]);
  return sum;
}

}  // namespace mallownet::surveys

#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "numeric/random.hpp"

// Random models and grades, and posteriors by listing every ranking, from the model's definition alone.
namespace mallownet::brute_force {

inline Ranking identity(int items) {
  Ranking ranking(items);
  std::iota(ranking.begin(), ranking.end(), 0);
  return ranking;
}

inline Ranking shuffled(int items, Random& random) {
  Ranking ranking = identity(items);
  for (int i = 1; i < items; ++i) std::swap(ranking[i], ranking[random.below(i + 1)]);
  return ranking;
}

template <class Theta>
Model random_tree(int items, Random& random, Theta theta) {
  std::vector<Model::Node> nodes(items - 1);
  for (std::vector<std::pair<Item, Item>> open{{0, items - 1}}; !open.empty();) {
    const auto [first, last] = open.back();
    open.pop_back();
    if (first == last) continue;
    const int k = first + random.below(last - first);
    nodes[k] = {first, last, theta()};
    open.insert(open.end(), {{first, k}, {k + 1, last}});
  }
  return Model::tree(nodes);
}

inline Chain random_grades(int items, int at_most, Random& random) {
  Chain grades(at_most);
  for (Item item = 0; item < items; ++item) grades[random.below(at_most)].push_back(item);
  std::erase_if(grades, [](const Group& grade) { return grade.empty(); });
  return grades;
}

inline std::vector<int> ranks_of(const Ranking& ranking) {
  std::vector<int> rank(ranking.size());
  for (int r = 0; r < std::ssize(ranking); ++r) rank[ranking[r]] = r;
  return rank;
}

inline bool obeys(const Ranking& ranking, const PartialOrder& order) {
  const std::vector<int> rank = ranks_of(ranking);
  for (const Chain& chain : order.chains())
    for (std::size_t g = 1; g < chain.size(); ++g)
      for (const Item winner : chain[g - 1])
        for (const Item loser : chain[g])
          if (rank[winner] > rank[loser]) return false;
  return true;
}

inline double penalty(const Model& model, const Ranking& ranking) {
  const std::vector<int> rank = ranks_of(ranking);
  double sum = 0;
  for (int k = 0; k + 1 < model.size(); ++k) {
    int inversions = 0;
    for (Item x = model.node(k).first; x <= k; ++x)
      for (Item y = k + 1; y <= model.node(k).last; ++y) inversions += rank[y] < rank[x];
    sum += inversions * model.node(k).theta;
  }
  return sum;
}

/// -ln P(the reports | ranking).
inline double surprise(const Model& model, const PartialOrder& order, const Ranking& ranking) {
  const std::vector<int> rank = ranks_of(ranking);
  double sum = 0;
  for (const auto& [winner, loser, count] : order.reports())
    sum -= count * std::log(rank[winner] < rank[loser] ? 1 - model.noise() : model.noise());
  return sum;
}

struct Posterior {
  double log_probability;
  double least_penalty;  ///< With the surprise.
  Matrix rank;
  Matrix pairwise;
};

inline Posterior posterior(const Model& model, const PartialOrder& order) {
  const int m = model.size();
  Posterior result{0, HUGE_VAL, Matrix(m, m), Matrix(m, m)};
  std::vector<std::pair<Ranking, double>> allowed;
  double all = 0;
  Ranking ranking = identity(m);
  do {
    all += std::exp(-penalty(model, ranking));
    const double cost = penalty(model, ranking) + surprise(model, order, ranking);
    if (!obeys(ranking, order)) continue;
    allowed.emplace_back(ranking, cost);
    result.least_penalty = std::min(result.least_penalty, cost);
  } while (std::ranges::next_permutation(ranking).found);

  double total = 0;
  for (auto& [unused, weight] : allowed) total += weight = std::exp(result.least_penalty - weight);
  for (const auto& [one, weight] : allowed)
    for (int r = 0; r < m; ++r) {
      result.rank[one[r]][r] += weight / total;
      for (int later = r + 1; later < m; ++later) result.pairwise[one[r]][one[later]] += weight / total;
    }
  result.log_probability = std::log(total / all) - result.least_penalty;
  return result;
}

}  // namespace mallownet::brute_force

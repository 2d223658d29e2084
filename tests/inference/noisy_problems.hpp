#pragma once

#include <map>
#include <string>

#include "inference/random_problems.hpp"
#include "mallownet/problem.hpp"

namespace mallownet::brute_force {

/// Reports with repeats and cycles. One time in three there are chains too.
inline Problem with_reports(const Model& model, Random& random, int most_reports) {
  const int items = model.size();
  std::vector<Report> reports;
  for (int left = items > 1 ? 1 + random.below(most_reports) : 0; left > 0; --left) {
    const Item winner = random.below(items);
    reports.push_back({winner, (winner + 1 + random.below(items - 1)) % items, random.below(4) == 0 ? 3 : 1});
  }
  const PartialOrder certain = random_order(items, random, random.below(3) == 0 ? 3 : 0);
  return {model.with_noise(std::vector{1e-9, 0.05, 0.2, 0.49}[random.below(4)]),
          PartialOrder(items, certain.chains(), reports)};
}

/// One to three clusters of any families, each in its own order.
inline Model random_mixture(int items, Random& random) {
  std::vector<Cluster> clusters;
  for (int left = 1 + random.below(3); left > 0; --left) {
    std::vector<std::string> names;
    for (const Item item : shuffled(items, random)) names.push_back("i" + std::to_string(item));
    clusters.push_back({0.01 + random.uniform(), random_model(items, random).with_names(names)});
  }
  return Model::mixture(clusters);
}

/// By `kind` modulo 3: noisy, mixed, or both.
inline Problem noisy_or_mixed(int kind, int items, Random& random, int statements) {
  const Model model = kind % 3 == 0 ? random_model(items, random) : random_mixture(items, random);
  if (kind % 3 == 1) return {model, random_order(items, random, statements)};
  return with_reports(model, random, statements);
}

/// P(cluster, ranking, evidence), where that is not 0. Items meet each cluster by name.
struct Joint {
  std::map<std::pair<int, Ranking>, double> probabilities;
  double total = 0;
  std::vector<double> clusters;  ///< These and the rest are given the evidence.
  Matrix rank;
  Matrix pairwise;

  explicit Joint(const Problem& problem) : rank(problem.model.size(), problem.model.size()), pairwise(rank) {
    if (!problem.model.is_mixture()) add_cluster(problem, 1, problem.model);
    for (const Cluster& cluster : problem.model.clusters())
      add_cluster(problem, cluster.weight, cluster.model);
    for (const auto& [outcome, probability] : probabilities) {
      const auto& [cluster, ranking] = outcome;
      clusters[cluster] += probability / total;
      for (int r = 0; r < rank.rows(); ++r) {
        rank[ranking[r]][r] += probability / total;
        for (int later = r + 1; later < rank.rows(); ++later)
          pairwise[ranking[r]][ranking[later]] += probability / total;
      }
    }
  }

 private:
  void add_cluster(const Problem& problem, double weight, const Model& tree) {
    double all = 0;
    Ranking own = identity(tree.size());
    do all += std::exp(-penalty(tree, own));
    while (std::ranges::next_permutation(own).found);
    Ranking renamed;
    for (const std::string& name : tree.names().all()) renamed.push_back(problem.names().at(name));
    do {
      Ranking ranking;
      for (const Item item : own) ranking.push_back(renamed[item]);
      if (!obeys(ranking, problem.evidence)) continue;
      total += probabilities[{std::ssize(clusters), ranking}] =
          weight * std::exp(-penalty(tree, own) - surprise(tree, problem.evidence, ranking)) / all;
    } while (std::ranges::next_permutation(own).found);
    clusters.push_back(0);
  }
};

}  // namespace mallownet::brute_force

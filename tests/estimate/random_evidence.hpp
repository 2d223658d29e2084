#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "mallownet/inference.hpp"
#include "mallownet/problem.hpp"
#include "ranking/brute_force.hpp"

// Random evidence for the estimates: some that fights the model, and some that a voter could give.
namespace mallownet::random_evidence {

/// Evenly spread in the logarithm.
inline double between(double least, double most, Random& random) {
  return least * std::pow(most / least, random.uniform());
}

enum class Twist { none, rotated, reversed, zigzag, shuffled };

/// Chain c holds the items c, c + count, c + 2 count, ..., in an order that twist() gives it.
template <class PickTwist>
PartialOrder interleaved_chains(int items, int count, Random& random, const PickTwist& twist) {
  std::vector<Chain> chains(count);
  for (Item item = 0; item < items; ++item) chains[item % count].push_back({item});
  for (Chain& chain : chains) {
    const Chain plain = chain;
    const int size = static_cast<int>(chain.size());
    const Twist own = twist();
    const int shift = random.below(size);
    const Ranking shuffle = brute_force::shuffled(size, random);
    for (int i = 0; i < size && own != Twist::none; ++i)
      chain[i] = plain[own == Twist::rotated    ? (i + shift) % size
                       : own == Twist::reversed ? size - 1 - i
                       : own == Twist::zigzag   ? (i % 2 == 0 ? i / 2 : size - 1 - i / 2)
                                                : shuffle[i]];
  }
  return PartialOrder(items, chains);
}

/// Reports whose winners are chosen by a coin.
inline PartialOrder random_reports(int items, int count, Random& random) {
  std::vector<Report> reports(count);
  for (Report& report : reports) {
    report.winner = random.below(items);
    report.loser = (report.winner + 1 + random.below(items - 1)) % items;
  }
  return PartialOrder(items, {}, reports);
}

/// A voter from `model` ranks `count` random sets of `size` items. Under noise, each two neighbours in a set
/// are a report. If `disjoint`, the sets share no item.
inline PartialOrder answers_from(const Model& model, int count, int size, bool disjoint, Random& random) {
  const std::vector<int> rank =
      brute_force::ranks_of(sample(model, PartialOrder(model.size()), 1, random.bits())[0]);
  std::vector<Chain> chains;
  std::vector<Report> reports;
  Ranking items;
  for (int set = 0; set < count; ++set) {
    if (set == 0 || !disjoint) items = brute_force::shuffled(model.size(), random);
    Group asked(items.end() - size, items.end());
    items.resize(items.size() - size);
    std::ranges::sort(asked, {}, [&](Item item) { return rank[item]; });
    chains.emplace_back();
    for (int i = 0; i < size; ++i) {
      if (model.noise() == 0) chains.back().push_back({asked[i]});
      if (model.noise() == 0 || i == 0) continue;
      const bool errs = random.uniform() < model.noise();
      reports.push_back({asked[errs ? i : i - 1], asked[errs ? i - 1 : i]});
    }
  }
  return PartialOrder(model.size(), chains, reports);
}

/// Two Mallows clusters of equal weight, the second in a random order.
inline Model two_clusters(int items, double theta, Random& random) {
  std::vector<std::string> names;
  for (const Item item : brute_force::shuffled(items, random)) names.push_back(std::to_string(item + 1));
  return Model::mixture(
      {{1, Model::mallows(items, theta)}, {1, Model::mallows(items, theta).with_names(names)}});
}

}  // namespace mallownet::random_evidence

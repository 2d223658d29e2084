#include "plan/ideals.hpp"

#include <algorithm>
#include <utility>

namespace mallownet {
namespace {

bool are_twins(const Relations& relations, Item a, Item b) {
  const int i = relations.index[a];
  const int j = relations.index[b];
  if (i < 0 || j < 0) return i == j;
  return relations.losers[i].direct == relations.losers[j].direct &&
         relations.winners[i].direct == relations.winners[j].direct;
}

std::vector<Interval> find_twins(const Model& model, const Relations& relations) {
  std::vector<Interval> twins;
  for (Item first = 0, last = 0; first < model.size(); first = ++last) {
    for (Item next = first + 1; next < model.size() && are_twins(relations, first, next); ++next) {
      const Interval closed = closed_around(model, {first, next});
      if (closed.first < first) break;
      if (closed.last == next) last = next;
    }
    if (last > first) twins.push_back({first, last});
  }
  return twins;
}

// Ideals are counted by deciding on each item in turn, winners first. An item may be picked unless one of its
// winners was left out. So all that matters of the decisions so far is which items they have blocked, and
// decisions that block the same ones are counted together. Past a few such kinds, a sample stands for them.
struct Prefix {
  Bits blocked;
  double ways;
};

void merge_equal(std::vector<Prefix>& prefixes) {
  std::ranges::sort(prefixes, [](const Prefix& a, const Prefix& b) { return a.blocked < b.blocked; });
  for (std::size_t p = prefixes.size(); p-- > 1;)
    if (prefixes[p].blocked == prefixes[p - 1].blocked)
      prefixes[p - 1].ways += std::exchange(prefixes[p].ways, 0);
  std::erase_if(prefixes, [](const Prefix& prefix) { return prefix.ways == 0; });
}

// Systematic sampling. Rare prefixes pour their ways into a pool, and each that fills it takes `share` out.
void thin(std::vector<Prefix>& prefixes, double share) {
  double pooled = share / 2;
  for (Prefix& prefix : prefixes) {
    if (prefix.ways >= share) continue;
    pooled += std::exchange(prefix.ways, 0);
    if (pooled >= share) {
      prefix.ways = share;
      pooled -= share;
    }
  }
  std::erase_if(prefixes, [](const Prefix& prefix) { return prefix.ways == 0; });
}

}  // namespace

Lattice::Lattice(const Model& model, const Relations& relations, Twins twins)
    : words_((model.size() + 63) / 64),
      bit_(model.size()),
      parents_(model.size() * words_),
      children_(model.size()) {
  std::vector<std::vector<Item>> losers(model.size());
  std::vector<bool> follows_twin(model.size());
  if (twins == Twins::chained) twins_ = find_twins(model, relations);
  for (const Interval& interval : twins_)
    for (Item item = interval.first; item < interval.last; ++item)
      losers[item] = {item + 1}, follows_twin[item + 1] = true;
  for (const Item item : relations.linked)
    if (losers[item].empty())
      for_each_bit(relations.losers[relations.index[item]].direct, [&](int loser) {
        if (!follows_twin[relations.linked[loser]]) losers[item].push_back(relations.linked[loser]);
      });

  // Depth first, so that a chain takes adjacent bits and few sums wait in the sweep's queues.
  std::vector<int> waiting(model.size());
  std::vector<int> depth(model.size(), 1);
  for (const auto& group : losers)
    for (const Item loser : group) ++waiting[loser];
  std::vector<Item> ready;
  for (Item item = 0; item < model.size(); ++item)
    if (waiting[item] == 0) ready.push_back(item);
  while (!ready.empty()) {
    const Item item = item_.emplace_back(ready.back());
    ready.pop_back();
    bit_[item] = model.size() - size();
    height_ = std::max(height_, depth[item]);
    for (const Item loser : losers[item]) {
      depth[loser] = std::max(depth[loser], depth[item] + 1);
      if (--waiting[loser] == 0) ready.push_back(loser);
    }
  }
  std::ranges::reverse(item_);

  for (Item item = 0; item < size(); ++item)
    for (const Item loser : losers[item]) {
      children_[bit_[item]].push_back(bit_[loser]);
      SetOps<0>{words_}.flip(&parents_[bit_[loser] * words_], bit_[item]);
    }
}

double Lattice::estimate_ideals(double enough) const {
  constexpr std::size_t most_prefixes = 96;
  std::vector<Bits> below(size(), Bits(size()));
  for (int bit = 0; bit < size(); ++bit)
    for (const int child : children_[bit]) (below[bit] |= below[child]).set(child);

  std::vector<Prefix> prefixes{{Bits(size()), 1}};
  double ideals = 1;
  for (int bit = size() - 1; bit >= 0 && ideals <= enough; --bit) {
    for (std::size_t p = 0, count = prefixes.size(); p < count; ++p) {
      if (prefixes[p].blocked.test_set(bit, false)) continue;
      ideals += prefixes[p].ways;
      prefixes.push_back({prefixes[p].blocked | below[bit], prefixes[p].ways});
    }
    merge_equal(prefixes);
    if (prefixes.size() > most_prefixes) thin(prefixes, ideals / most_prefixes);
  }
  return ideals;
}

}  // namespace mallownet

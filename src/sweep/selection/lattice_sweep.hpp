#pragma once

#include <memory>

#include "numeric/q_table.hpp"
#include "numeric/vectorised.hpp"
#include "plan/ideals.hpp"
#include "support/large_pages.hpp"
#include "sweep/selection/edge_queues.hpp"

namespace mallownet {

/// A lattice, and what a pass over it is predicted to take.
struct PricedLattice {
  Lattice lattice;
  double seconds_per_ideal;

  Cost pass;          ///< Of one pass that keeps nothing.
  double kept_bytes;  ///< More, to keep every ideal.

  double plan_bytes() const { return lattice.size() * (lattice.words() + 8.0) * sizeof(Word); }
};

/// Null if the model is too large for a lattice.
std::shared_ptr<const PricedLattice> price_lattice(const Model& model, const Relations& relations,
                                                   const Cost& limit);

/// The logarithm of the total weight of the lattice's rankings, without evidence. Chained twins count once.
double log_normaliser(const Model& model, const Lattice& lattice);

/// Sums the weights of the rankings that reach each ideal. Picking an item costs a factor q for each earlier
/// item of the reference that is still unpicked, at the node that separates the two.
template <class S, class Sets>
class LatticeSweep {
 public:
  LatticeSweep(const Model& model, const PricedLattice& priced, Sets sets, const Budget& budget)
      : priced_(priced),
        sets_(sets),
        budget_(budget),
        log_normaliser_(log_normaliser(model, priced.lattice)),
        left_items_(model.size() * sets.words()) {
    const Lattice& lattice = priced.lattice;
    const bool one_theta = model.has_one_theta();
    tables_.reserve(model.size());
    for (int k = 0; k + 1 < model.size(); ++k) {
      const Item first = one_theta ? 0 : model.node(k).first;
      if (k == 0 || !one_theta)
        tables_.emplace_back(model.node(k).theta, one_theta ? model.size() : k + 1 - first);
      for (Item item = first; item <= k; ++item) sets.flip(&left_items_[k * sets.words()], lattice.bit(item));
      nodes_.push_back({tables_.back().power.data(), first - 1});
    }
    nodes_.push_back({tables_.back().power.data(), -1});  // For the first item, with nothing on its left.
    for (int bit = 0; bit < model.size(); ++bit)
      lowest_node_.push_back((lattice.item(bit) + model.size() - 1) % model.size());
  }

  S weight(int bit, const Word* picked) const {
    const auto at = [&](int k) {
      return nodes_[k].power[sets_.missing(&left_items_[k * sets_.words()], picked)];
    };
    int k = lowest_node_[bit];
    S product = at(k);
    while ((k = nodes_[k].next) >= 0) product *= at(k);
    return product;
  }

  /// The total weight. Calls keep(ideal, its weight) along the way.
  template <class Keep>
  S forward(const Keep& keep) const {
    constexpr std::size_t report_every = 1 << 20;
    EdgeQueues<S> queues(priced_.lattice.size(), budget_);
    S total{};
    vectorised([&] {
      std::size_t seen = 0;
      const S one = from_log<S>(0);
      priced_.lattice.walk(sets_, [&](const Ideal& ideal, int picked) {
        S sum = picked == 0 ? one : S{};
        sets_.for_each(ideal.removable, [&](int bit) { sum += queues.pop(bit); });
        sets_.for_each(ideal.addable, [&](int bit) { queues.push(bit, sum * weight(bit, ideal.picked)); });
        keep(ideal, total = sum);
        if (++seen % report_every == 0) budget_.advance(report_every * priced_.seconds_per_ideal);
      });
    });
    return total;
  }

  /// Whether nothing can have overflowed, nor underflowed to any effect. No sum exceeds the normaliser.
  bool is_safe(S total) const {
    return !std::is_same_v<S, double> ||
           (log(total) < -least_safe_log && log_probability(total) > least_safe_log);
  }
  double log_probability(S total) const { return log(total) - log_normaliser_; }

  /// Runs forward, and keeps every ideal for the calls below.
  S keep_all() {
    std::size_t count = 0;
    vectorised([&] { priced_.lattice.walk(sets_, [&](const Ideal&, int) { ++count; }); });
    const std::size_t words = 3 * sets_.words();
    budget_.require_memory(static_cast<double>(count * (words * sizeof(Word) + sizeof(S))));
    ideals_.reserve(count * words);
    values_.reserve(count);
    return forward([&](const Ideal& ideal, S value) {
      for (std::size_t w = 0; w < words; ++w) ideals_.push_back(ideal.picked[w]);
      values_.push_back(value);
    });
  }

  const Lattice& lattice() const { return priced_.lattice; }
  Sets sets() const { return sets_; }
  std::span<const S> values() const { return values_; }
  Ideal ideal(std::size_t index) const {
    const Word* picked = &ideals_[index * 3 * sets_.words()];
    return {picked, picked + sets_.words(), picked + 2 * sets_.words()};
  }

 private:
  struct Node {
    const S* power;
    int next;  // The next node up that has the item on its right.
  };

  const PricedLattice& priced_;
  Sets sets_;
  const Budget& budget_;
  double log_normaliser_;
  std::vector<QTable<S>> tables_;
  std::vector<Node> nodes_;
  std::vector<Word> left_items_;  // A set for each node.
  std::vector<int> lowest_node_;  // By bit.
  std::vector<Word, LargePages<Word>> ideals_;
  std::vector<S, LargePages<S>> values_;
};

/// Calls use(sweep) on a sweep in the scalar S, with the fastest SetOps for the lattice.
template <class S, class Use>
auto with_sweep(const Model& model, const PricedLattice& priced, const Budget& budget, const Use& use) {
  if (priced.lattice.words() == 1) return use(LatticeSweep<S, SetOps<1>>(model, priced, {1}, budget));
  return use(LatticeSweep<S, SetOps<0>>(model, priced, {priced.lattice.words()}, budget));
}

}  // namespace mallownet

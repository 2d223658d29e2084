#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "mallownet/model.hpp"
#include "numeric/q_table.hpp"
#include "plan/ideals.hpp"
#include "ranking/reports.hpp"

namespace mallownet {

/// Picking an item costs a factor q for each earlier item of the reference that is still unpicked, at the
/// node that separates the two. It also costs r for each report that an unpicked item beats it. These are the
/// factors of one lattice's items, for a pick of any item of the model.
template <class S>
class PickWeights {
 public:
  PickWeights(const Model& model, const Lattice& lattice, std::span<const Report> reports)
      : lattice_(lattice), sets_(lattice.sets()) {
    const bool one_theta = model.has_one_theta();
    left_items_.resize(std::size_t{1} * model.size() * sets_.words);
    tables_.reserve(model.size());
    tables_.emplace_back(model.size() > 1 ? model.node(0).theta : 0, lattice.size());
    nodes_.push_back({tables_[0].power.data(), -1});  // For the first item, with nothing on its left.
    for (int k = 0; k + 1 < model.size(); ++k) {
      const Item first = one_theta ? k : model.node(k).first;
      Word* left = &left_items_[(k + std::size_t{1}) * sets_.words];
      if (one_theta) sets_.add(left, left - sets_.words);
      for (Item item = first; item <= k; ++item)
        if (lattice.bit(item) >= 0) SetOps::flip(left, lattice.bit(item));
      if (!one_theta) tables_.emplace_back(model.node(k).theta, sets_.count(left));
      int next = one_theta ? -1 : first;
      if (next >= 0 && sets_.count(left_of(next)) == 0) next = nodes_[next].next;
      nodes_.push_back({tables_.back().power.data(), next});
    }
    for (const auto& [winner, loser, count] : reports)
      for (int digit = 0; count >> digit != 0 && lattice.bit(winner) >= 0; ++digit) {
        if (digit == std::ssize(digits_))
          digits_.push_back({{std::ldexp(-log_wrong_odds(model.noise()), digit), lattice.size()},
                             std::vector<Word>(left_items_.size())});
        if ((count >> digit & 1) != 0)
          SetOps::flip(&digits_[digit].winners[std::size_t{1} * loser * sets_.words], lattice.bit(winner));
      }
  }

  /// It is the same before and after the pick.
  S of(Item item, const Word* picked) const {
    const auto at = [&](int k) { return nodes_[k].power[sets_.missing(left_of(k), picked)]; };
    S product = at(item);
    for (int k = item; (k = nodes_[k].next) >= 0;) product *= at(k);
    for (const Digit& digit : digits_)
      product *= digit.r.power[sets_.missing(&digit.winners[std::size_t{1} * item * sets_.words], picked)];
    return product;
  }

  /// 0 if a winner of the item is unpicked.
  S if_unblocked(Item item, const Word* picked) const {
    const std::array<S, 2> choices{S{}, of(item, picked)};  // Without a branch, which would be mispredicted.
    return choices[lattice_.is_unblocked(item, picked)];
  }

 private:
  // Entry k is the node just before item k.
  struct Node {
    const S* power;
    int next;  // The next node up that has the item on its right, and one of the lattice's on its left.
  };

  // One binary digit of the reports' counts, so that repeats take no more than their logarithm.
  struct Digit {
    QTable<S> r;
    std::vector<Word> winners;  // A set for each item.
  };

  const Word* left_of(int k) const { return &left_items_[std::size_t{1} * k * sets_.words]; }

  const Lattice& lattice_;
  SetOps sets_;
  std::vector<QTable<S>> tables_;
  std::vector<Node> nodes_;
  std::vector<Word> left_items_;
  std::vector<Digit> digits_;
};

}  // namespace mallownet

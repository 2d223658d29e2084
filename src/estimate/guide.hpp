#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimate/pair_costs.hpp"
#include "mallownet/matrix.hpp"
#include "mallownet/resources.hpp"
#include "ranking/relations.hpp"

namespace mallownet {

/// The end of the ranking that a run starts from.
enum End { from_top, from_bottom };
constexpr End opposite(End end) { return end == from_top ? from_bottom : from_top; }

/// What a run from one end needs. A row has a column for each item, and is padded to whole vectors.
struct Course {
  Matrix penalty;    ///< [b][a]: the penalty for picking a while b is left.
  Matrix lookahead;  ///< [level][a]: the sum over the items left guesses ln(weight of all their orders).
  std::vector<double> opening_penalties;     ///< Each item's, while all are left.
  std::vector<std::vector<Item>> followers;  ///< By the Hasse diagram.
};

/// The proposal of the particles. However wrong it is, estimates stay unbiased.
///
/// Centred penalties. Each pair pays its penalty less what it usually pays. That scales every ranking's
/// weight alike, and leaves little of the future's penalty to be guessed.
///
/// Lookahead. Give each item a time in [0, m], and rank by time. If the others keep to their usual places,
/// item a at time x pays a known total H(x), so the times are independent but for the evidence. Belief
/// propagation along the Hasse diagram takes care of that: the message from a follower is the chance that it
/// comes after x. With D = exp(-H) times those messages, an item that is free to go at time t does so at the
/// rate D(t) / (the integral of D from t on). The lookahead is what makes a run pick it at that rate.
class Guide {
 public:
  static constexpr int lanes = 16;

  Guide(const PairCosts& costs, const Relations& relations);

  /// Returns the cost of one call of `learn`.
  static Cost cost(const PartialOrder& evidence, std::size_t draws);

  /// Takes "usual" from draws of the posterior, if there are any. No pair costs more than `cap`.
  void learn(std::span<const Ranking> draws, double cap);

  int size() const { return costs_.model().size(); }
  /// So many chains hold every item between them, so no more items are ever free to be picked at once.
  int chains() const { return chains_; }
  const Course& course(End end) const { return courses_[end]; }
  /// ln P(ranking) = this - its centred penalties.
  double log_scale() const { return log_scale_; }

 private:
  using Curve = std::vector<float>;  // A logarithm at each time 0..m from one end.
  struct Link {
    std::array<Item, 2> leader;    // By end: the item that is picked first.
    std::array<Curve, 2> message;  // By end: to the leader.
  };

  void set_penalties(std::span<const Ranking> draws, double cap);
  void set_usual_penalties(End end, std::span<const Ranking> draws);
  void propagate(End end, const std::vector<Curve>& fields);

  const PairCosts& costs_;
  const Relations& relations_;
  std::array<Course, 2> courses_;
  double log_scale_ = 0;
  int chains_ = size();
  std::vector<Link> links_;
  std::vector<std::vector<int>> links_of_;  // By item.
  std::vector<Item> winners_first_;
};

}  // namespace mallownet

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/rows.hpp"

// A partial ranking is a sign for each pair of items, and its sets of tied items. If a model has the same
// sign on a pair, with the price c for an inversion, then
//
//     ln P = (sum over the pairs of the two signs times c) / 2
//            + (sum over the ties S of T(S)) - T(all items),
//
// where T(S) is the logarithm of the sum over the orders of S, each of whose pairs gains or loses c / 2. So
// both steps of EM are products with one matrix of signs.
namespace mallownet {

/// Partial rankings as that matrix. It works in floats, and any thread may use it.
class SignMatrix {
 public:
  SignMatrix(const DistinctRows& rows, const Budget& budget);

  /// ln P of each row.
  void score(const Candidate& cluster, std::span<float> values) const;
  /// A step towards the best model of its family, for rows with so many voters each. The cluster's weight
  /// becomes their number.
  void improve(Candidate& cluster, std::span<const float> voters) const;
  /// An order that may gain once the memberships follow it. `doubt` is the members' mean share in others.
  Ranking over_relaxed_order(const Candidate& cluster, std::span<const float> voters, double doubt) const;
  /// Predicts the time of one call of `score` and one of `improve`.
  double seconds(Family family) const;

 private:
  struct Holder {
    int row;
    int tie;
  };

  double pairs() const { return m_ * (m_ - 1.0) / 2; }

  // Calls visit(a, b, the index at which the pair's signs start).
  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    std::size_t first = 0;
    for (Item a = 0; a < m_; ++a)
      for (Item b = a + 1; b < m_; ++b, first += rows_) visit(a, b, first);
  }

  std::vector<double> voters_of_ties(std::span<const float> voters) const;
  std::vector<float> tie_totals(const Candidate& cluster) const;
  Matrix margins_under(std::span<const float> voters) const;
  void fit_theta(Candidate& cluster, const Matrix& margins, double voters,
                 std::span<const double> tied) const;
  Statistics statistics(const Matrix& margins, double voters, std::span<const double> tied) const;

  int m_;
  std::size_t rows_;
  const Budget& budget_;
  std::vector<std::int8_t> signs_;  // By pair, and then by row.
  std::vector<Group> ties_;
  std::vector<Holder> holders_;
  double tied_pairs_ = 0;
};

}  // namespace mallownet

#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/search/likelihood.hpp"
#include "numeric/packet.hpp"

// A cheap surrogate for the likelihood of any partial orders. It guides the search, and no log-likelihood
// that a fit reports is its value.
//
// Give each item an independent time, and rank by time. With the densities of times.hpp, the order of any few
// items is then nearly as under the model. Time runs over a grid of cells. The chance that a row's items are
// in order is found by passing messages along its Hasse diagram: an item tells its loser the chance that it
// came before each cell, which is a running sum. That is exact for a chain or any other forest, and one
// round trip comes close elsewhere. A report is a link that can break.
namespace mallownet {

struct Pass {
  std::vector<double> rows{};  ///< ln P of each row that has voters.
  Matrix times;                ///< times[item][cell]: how many of the voters who name the item put it there.
  double by_noise = 0;         ///< The derivative of the log-likelihood.
};

/// What the messages say of the times and the links, given one row.
struct Beliefs {
  Matrix times;               ///< The density of each of its items.
  std::vector<double> holds;  ///< The chance that each link does.
};

class Surrogate : public Likelihood {
 public:
  static constexpr double steepest = 3;      ///< Past this theta it is no guide.
  static constexpr double tolerance = 0.02;  ///< Its own error is larger than such a gain.

  using Likelihood::Likelihood;

  Criterion criterion(const Mixture& mixture, Voters voters) override;
  RowTerms terms(const Candidate& cluster, Voters voters) override;
  Matrix residuals(const Candidate& cluster, Voters voters) override;
  /// Under Mallows, moves every item at once to where it gains most.
  double move_items(Mixture& mixture, Voters voters, const Clock& stage) override;

  double pass_seconds(Voters voters) const;
  /// The least that moving one cluster's items takes. It is infinite if its tables do not fit in memory.
  double move_seconds(Voters voters) const;

 private:
  static constexpr int fewest_cells = 24;

  // It is called with each row, the row's voters and its beliefs.
  using Visit = std::function<void(const RowGraph&, double, const Beliefs&)>;

  // `densities` has a row for each item. A pass that visits runs on one thread.
  Pass pass(const Matrix& densities, double noise, Voters voters, const Visit& visit = {}) const;
  double move_cluster(Candidate& cluster, Voters voters);

  int cells_ = fewest_cells;
};

/// Both spans hold whole packets of cells.
inline double dot(std::span<const double> a, std::span<const double> b) {
  return dot(a.data(), b.data(), a.size());
}

}  // namespace mallownet

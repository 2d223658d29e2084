#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "numeric/random.hpp"

namespace mallownet {

/// ln(1 + e^x), which is minus the logarithm of the probability whose log odds are -x.
inline double log1p_exp(double x) { return std::max(x, 0.0) + std::log(1 + std::exp(-std::abs(x))); }

/// Give each named item a time, theta * its place in the reference + standard logistic noise. For a small
/// theta, the order of those times is nearly that of the items under Mallows. This draws the times given the
/// evidence, by sequential importance sampling with resampling.
///
/// The items are taken with the winners first. Each one's time is drawn, given those of the earlier items
/// that it is compared with, from its density times a lookahead, which is tabulated on a grid. The lookahead
/// is the product of a message from each later item: the chance that this item's comparison with it holds. A
/// later item with n earlier partners sends each the n-th root, so by Hoelder's inequality the messages never
/// understate that chance, and the weights are bounded. On chains and trees the messages are exact.
class LogisticProposal {
 public:
  /// Times lie within this distance of the named items' centres.
  static constexpr double margin = 8;

  /// Item i is named[i] of the evidence, whose named items ascend.
  LogisticProposal(double theta, double noise, const PartialOrder& evidence, const Group& named);

  /// The number of cells in the grid.
  static int cells_for(double theta, const Group& named);

  double start() const { return centres_.front() - margin; }
  double end() const { return centres_.back() + margin; }
  /// The items that `item` is compared with directly.
  const Group& partners(int item) const { return partners_[item]; }
  /// The log odds that the item's time is in the first half of a period, given that it is in the period.
  double log_odds(int item, double early, double late) const {
    const double centre = centres_[item];
    return (early + late) / 2 - centre + log1p_exp(centre - late) - log1p_exp(early - centre);
  }

  /// Fills each row with one particle's times, and returns ln of an unbiased estimate of P(evidence) under
  /// this approximation. The rows have equal weight.
  double draw(Matrix& times, Random& random) const;

 private:
  // A comparison with an earlier item. Coming ahead of that item multiplies the weight by exp(-cost).
  struct Link {
    int other;
    double cost;
  };

  double log_density(int item, double time) const;
  double log_message(int item, const Link& link, int cell) const;
  int cell_of(double time) const;
  double draw_time(int item, std::span<double> times, std::vector<Link>& links, std::vector<double>& spans,
                   Random& random) const;

  std::vector<double> centres_;
  int cells_;
  double width_;  // Of a cell.
  Group order_;
  std::vector<std::vector<Link>> links_;
  std::vector<Group> partners_;
  Matrix lookahead_;  // By item and cell, as a logarithm.
  Matrix tails_;      // [item][c]: the share of the proposal that lies in cell c or later.
  double log_scale_ = 0;
};

}  // namespace mallownet

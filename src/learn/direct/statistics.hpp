#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "mallownet/dataset.hpp"
#include "mallownet/matrix.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// All that the likelihood needs to know of partial rankings: the pairwise counts, and which sets of items
/// were tied how often.
struct Statistics {
  struct Grade {
    Group items;  ///< At least two.
    double voters;
  };

  int items() const { return beats.rows(); }

  double voters = 0;
  Matrix beats;  ///< beats[a][b] voters rank a above b.
  std::vector<Grade> ties{};
};

/// Every row must be a partial ranking. Any `counts` replace the rows' own.
Statistics reduce(const Dataset& data, std::span<const double> counts = {}, const Budget& budget = Budget());

/// For a set of items that changes one item at a time: how many grades hold n of its items, for each n.
/// A change costs one step for each grade that lists the item. A grade of over half the items, such as the
/// end of a top-k list, lists those that it lacks.
class TieCounter {
 public:
  explicit TieCounter(const Statistics& statistics);

  void clear() {
    size_ = 0;
    std::ranges::fill(bins_, 0);
    for (Listing& listing : listings_) bins_[listing.bin = listing.first_bin] += listing.voters;
  }

  void add(Item item) { change(item, +1); }
  void remove(Item item) { change(item, -1); }

  /// Indexed by n = 0..size of the set. It lasts until the next call.
  std::span<const double> histogram() {
    histogram_.resize(size_ + 1);
    for (int n = 0; n <= size_; ++n) histogram_[n] = bins_[n] + bins_[bins_.size() / 2 + size_ - n];
    return histogram_;
  }

  /// The steps that adding every item takes.
  static double steps(const Statistics& statistics) {
    double steps = 0;
    for (const Statistics::Grade& grade : statistics.ties)
      steps += 1 + std::min<double>(grade.items.size(), statistics.items() - grade.items.size());
    return steps;
  }

 private:
  struct Listing {
    int first_bin;  // It indexes `bins_`, which counts the items held, and after those the items lacked.
    int bin;
    double voters;
  };

  void change(Item item, int sign);

  std::vector<std::vector<int>> listings_of_;
  std::vector<Listing> listings_;
  std::vector<double> bins_;
  std::vector<double> histogram_;
  int size_ = 0;
};

}  // namespace mallownet

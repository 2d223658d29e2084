#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "learn/candidate.hpp"
#include "learn/rows.hpp"
#include "numeric/packet.hpp"
#include "ranking/relations.hpp"
#include "ranking/reports.hpp"
#include "support/sequences.hpp"

// A cheap surrogate for the likelihood of any partial orders. It only guides the search: no value of it is
// reported.
//
// Give each item an independent time, and rank by time. With the densities of times.hpp, the order of any few
// items is then nearly as under the model. Time runs over a grid of cells. The chance that a row's items are
// in order is found by passing messages along its Hasse diagram: an item tells its loser the chance that it
// came before each cell, which is a running sum. That is exact for a chain or any other forest, and is
// Bethe's approximation elsewhere. A report is a link that can break.
namespace mallownet {

/// One row as a graph on the items that it names.
struct RowGraph {
  struct Link {
    int winner;  ///< Both index `items`.
    int loser;
    int reports = 0;  ///< How many more say so than the opposite. 0 if it is certain.
  };

  explicit RowGraph(const PartialOrder& order);

  Group items;
  std::vector<Link> links;   ///< Outward from an item, so that one round trip settles a forest.
  std::vector<Bits> losers;  ///< Each item beats these, directly or by transitivity.
  ReportCounts settled;      ///< All its reports, and those that are wrong since others cancel them.
  int round_trips = 1;
  int depth = 0;  ///< The items of its longest chain.
};

struct Pass {
  double log_likelihood = 0;
  Matrix times;                ///< times[item][cell]: how many of the voters who name the item put it there.
  std::vector<double> rows{};  ///< ln P of each that has voters.
  ReportCounts reports{};      ///< These are expected counts over all voters.
};

/// What the messages say of the times and the links, given one row.
struct Beliefs {
  Matrix times;               ///< The density of each of its items.
  std::vector<double> holds;  ///< The chance that each link does.
};

/// d ln P / d noise.
inline double noise_derivative(const ReportCounts& reports, double noise) {
  return reports.wrong / noise - (reports.all - reports.wrong) / (1 - noise);
}

class Surrogate {
 public:
  /// A pass calls it with each row, the row's voters and its beliefs.
  using Visit = std::function<void(const RowGraph&, double, const Beliefs&)>;

  Surrogate(const DistinctRows& rows, const Budget& budget, bool fits_noise = false);
  /// The same rows under other weights.
  Surrogate with_voters(std::vector<double> voters) const {
    Surrogate other = *this;
    other.weigh(std::move(voters));
    return other;
  }

  /// The same on one grid for all models, so that their values compare.
  Surrogate with_cells(int cells) const {
    Surrogate other = *this;
    other.fixed_cells_ = cells;
    return other;
  }

  Surrogate with_fixed_noise() const {
    Surrogate other = *this;
    other.fits_noise_ = false;
    return other;
  }

  /// Counts the reports of all voters if the noise is to be fitted, and is 0 otherwise.
  double free_reports() const { return fits_noise_ ? reports_ : 0; }
  int items() const { return int_size(mentions_); }
  const Budget& budget() const { return *budget_; }

  std::span<const double> voters() const { return voters_; }
  /// For each item, the voters who name it.
  std::span<const double> mentions() const { return mentions_; }
  /// What a voter weighs, if that is below 1. Tolerances scale with it.
  double unit() const { return unit_; }

  /// A grid that resolves both the longest chain and the model's densities.
  int cells_for(const Model& model) const;
  double pass_seconds(int cells) const;

  /// `densities` has a row for each item. A pass that visits runs on one thread.
  Pass pass(const Matrix& densities, double noise, const Visit& visit = {}) const;

 private:
  void weigh(std::vector<double> voters);

  std::shared_ptr<const std::vector<RowGraph>> graphs_;
  const Budget* budget_;
  std::vector<double> voters_;
  std::vector<double> mentions_;
  bool fits_noise_;
  double reports_ = 0;
  double unit_ = 1;
  double link_visits_ = 0;
  int depth_ = 0;
  int fixed_cells_ = 0;
};

/// Both spans hold whole packets of cells.
inline double dot(std::span<const double> a, std::span<const double> b) {
  return dot(a.data(), b.data(), a.size());
}

}  // namespace mallownet

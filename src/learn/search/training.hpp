#pragma once

#include <vector>

#include "learn/rows.hpp"
#include "ranking/relations.hpp"
#include "ranking/reports.hpp"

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
  double pairs = 0;          ///< How many it compares.
  int depth = 0;             ///< No chain of it has more items.
};

/// A data set as the search reads it. The data set must outlive it.
struct TrainingData {
  TrainingData(const Dataset& data, bool needs_graphs, const Budget& budget);

  int items() const { return int_size(named); }

  /// The best model does not depend on the unit of the counts. So the voters here are the data's times
  /// `scale`, which brings extreme counts into the range that the search's tolerances are meant for.
  DistinctRows rows;
  double scale = 1;
  std::vector<RowGraph> graphs;  ///< None for partial rankings, which have closed forms.
  std::vector<double> named;     ///< For each item, the share of the voters who name it.
  double reports = 0;            ///< How many a voter makes on average.
};

}  // namespace mallownet

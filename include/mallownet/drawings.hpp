#pragma once

#include <iosfwd>

#include "mallownet/inference.hpp"
#include "mallownet/problem.hpp"

// Pictures and tables of problems, models and marginals. Those of networks are in formats.hpp.
namespace mallownet {

/// In DOT: the items that the evidence names, with an arrow from winner to loser wherever no others imply it.
/// Reports are dashed arrows, with their counts.
void write_hasse_diagram(std::ostream& out, const Problem& problem);

/// The most nodes between the root and an item.
int tree_depth(const Model& model);
/// An outline for a terminal, a line for each node and item, indented by depth. Node k reads labels[k].
std::string tree_outline(const Model& model, std::span<const std::string> labels);
/// A dendrogram with the items in reference order, and each node's theta as a number and a shade.
void write_tree_svg(std::ostream& out, const Model& model);

struct Fit;
struct ModelComparison;

/// The items by expected rank, with their rank intervals if it has any, and then its structure or its
/// clusters.
void write_fit_svg(std::ostream& out, const Fit& fit);
/// The entries' BIC and held-out likelihood, above the best one's picture.
void write_comparison_svg(std::ostream& out, const ModelComparison& comparison);

/// A matrix of probabilities with its labels.
struct ProbabilityGrid {
  std::string key;  ///< "rank" or "pairwise".
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  Matrix values;
  Matrix errors;  ///< Standard errors. Empty if the values are exact.

  bool is_estimate() const { return errors.rows() > 0; }
  /// An item is not compared with itself.
  bool has_cell(int row, int column) const { return key != "pairwise" || row != column; }
};

/// One for each table that `marginals` holds. With standard errors, the titles say that they are estimates.
std::vector<ProbabilityGrid> to_grids(Marginals marginals, const ItemNames& names,
                                      Marginals standard_errors = {});

/// A line for each cell, as data frames want it.
void write_grids_csv(std::ostream& out, std::span<const ProbabilityGrid> grids);
/// Throws LimitError if a grid of this size is too large to draw.
void require_drawable(double cells);
/// An SVG picture with the grids one below the other, and their items by expected rank.
void write_heat_map(std::ostream& out, std::span<const ProbabilityGrid> grids);

}  // namespace mallownet

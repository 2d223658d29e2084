#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "mallownet/problem.hpp"

namespace mallownet {

/// The most nodes between the root and an item.
int tree_depth(const Model& model);

/// An outline for a terminal, a line for each node and item, indented by depth. Node k reads labels[k].
std::string tree_outline(const Problem& problem, std::span<const std::string> labels);

/// A dendrogram with the items in reference order, and each node's theta as a number and a shade.
void write_tree_svg(std::ostream& out, const Problem& problem);

}  // namespace mallownet

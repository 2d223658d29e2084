#pragma once

#include <iosfwd>

#include "mallownet/problem.hpp"

namespace mallownet {

/// In DOT: the items that the evidence names, with an arrow from winner to loser wherever no others imply it.
void write_hasse_diagram(std::ostream& out, const Problem& problem);

}  // namespace mallownet

#pragma once

#include <string_view>

#include "io/scanner.hpp"
#include "mallownet/problem.hpp"

namespace mallownet {

enum class Thetas { required, optional };

/// Reads a binary tree such as "((a,b)0.5,c)1.2" as a problem without evidence. An optional theta that is
/// missing is 0. `source` starts each message.
Problem parse_tree(std::string_view newick, std::string_view source, Thetas thetas = Thetas::required);
Problem parse_tree(const Passage& newick, Thetas thetas = Thetas::required);

}  // namespace mallownet

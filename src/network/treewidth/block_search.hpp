#pragma once

#include <vector>

#include "network/moral_graph.hpp"
#include "network/treewidth/effort.hpp"

// Decides whether a graph has a treewidth of at most k, by positive-instance driven dynamic programming
// (Tamaki 2017), which builds only those subproblems whose answer is yes.
//
// A block is a connected set C of vertices whose neighbourhood N(C) is a minimal separator. It is feasible if
// its vertices can be eliminated with no clique of more than k + 1. Some optimal tree decomposition has only
// potential maximal cliques as its bags (Bouchitté and Todinca 2001). Root it at a bag that holds a fixed
// vertex. Then the vertices that appear only at or below another bag K form a block C without the root
// vertex, and the components of C - K are smaller such blocks, its children. So C is feasible if K has at
// most k + 1 vertices and the children are feasible. The whole graph counts as the last block.
//
// The search finds K from the children. Take any vertex v of K in C, the pivot, and let S be all the
// neighbours of the children beside v. Any two vertices of a potential maximal clique are adjacent or lie
// beside one component of G - K, and v lies beside none outside C. So K is either S, or else S with the
// neighbours of v in a full component of S, which is a component of G - S beside all of S. The search
// therefore keeps such separators, each with a full component and its possible pivots. Each new feasible
// block makes a separator of its own, and enlarges those in whose component it lies.
//
// For example, take the cycle a b c d e, with k = 2 and the root a. The pivot c alone gives the bag {b, c, d}
// and the block {c}. That block and the pivot d give the bag {b, d, e} and the block {c, d}. That and the
// pivot e give the bag {a, b, e}, whose only component is feasible. So the answer is yes.
namespace mallownet {

enum class Verdict { yes, no, unknown };

/// The most vertices that the search takes.
inline constexpr int largest_searched_graph = 2048;

/// After a yes it has appended an elimination order of the graph's variables to `order`. The verdict is
/// unknown if the graph is too large, or if the effort or its budget's memory runs out.
Verdict search_blocks(const MoralGraph& graph, int width, Effort& effort, std::vector<int>& order);

}  // namespace mallownet

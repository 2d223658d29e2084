#include "network/junction_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/tables.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

namespace mallownet {

std::vector<Bucket> junction_tree(const Network& network, std::span<const int> order) {
  const std::vector<int> states = fixed_states(network);
  const int nowhere = int_size(order);
  std::vector<int> place(states.size(), nowhere);
  std::vector<Bucket> tree;
  for (int variable : order)
    if (states.at(variable) == hidden && place[variable] == nowhere) {
      place[variable] = int_size(tree);
      tree.push_back({variable});
    }
  misuse_if(std::ssize(tree) != std::ranges::count(states, hidden),
            "an elimination order must hold every hidden variable");

  const auto first_place = [&](std::span<const int> scope) {
    int first = nowhere;
    for (int variable : scope) first = std::min(first, place[variable]);
    return first;
  };
  for (int f = 0; f < std::ssize(network.factors); ++f)
    if (const int b = first_place(network.factors[f].scope); b != nowhere) tree[b].factors.push_back(f);

  std::vector<int> seen_in(states.size(), nowhere);
  for (int b = 0; b < std::ssize(tree); ++b) {
    std::vector<int>& separator = tree[b].separator;
    const auto gather = [&](std::span<const int> scope) {
      for (int v : scope)
        if (place[v] > b && place[v] != nowhere && std::exchange(seen_in[v], b) != b) separator.push_back(v);
    };
    for (int f : tree[b].factors) gather(network.factors[f].scope);
    for (int child : tree[b].children) gather(tree[child].separator);
    if (!separator.empty()) tree[first_place(separator)].children.push_back(b);
  }
  return tree;
}

double clique_cells(const Network& network, const Bucket& bucket) {
  return network.variables[bucket.variable].size * cell_count(network, bucket.separator);
}

double peak_entries(const Network& network, std::span<const Bucket> tree, bool frees_tables) {
  double held = 0;
  double peak = largest_table(network);
  double scratch = 0;  // For the way back down: a clique's belief and its children's new messages.
  if (!frees_tables)
    for (const Variable& variable : network.variables) held += variable.size;  // The marginals.
  for (const Bucket& bucket : tree) {
    double tables = bucket.factors.empty() ? network.variables[bucket.variable].size : 0;
    double messages = 0;
    for (int f : bucket.factors) tables += cell_count(network, network.factors[f].scope);
    for (int child : bucket.children) messages += cell_count(network, tree[child].separator);
    held += tables + cell_count(network, bucket.separator);
    if (held == HUGE_VAL) return held;
    peak = std::max(peak, held);
    if (frees_tables) held -= tables + messages;
    scratch = std::max(scratch, messages + (bucket.children.size() > 2 ? clique_cells(network, bucket) : 0));
  }
  return frees_tables ? peak : std::max(peak, held) + scratch;
}

}  // namespace mallownet

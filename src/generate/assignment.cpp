#include <algorithm>
#include <cassert>

#include "generate/draft.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// The states that the placements read, by running them backwards. Under Mallows there is a single list.
std::vector<int> placed_states(const Compiled& compiled, Ranking list) {
  std::vector<int> states = fixed_states(compiled.network);
  for (auto placement = compiled.placements.rbegin(); !list.empty(); ++placement) {
    assert(placement->kind == Placement::Kind::insert || placement->kind == Placement::Kind::select);
    auto item = std::ranges::find(list, placement->item);
    auto value = item - list.begin();
    if (placement->kind == Placement::Kind::select) {
      Group set = list;
      std::ranges::sort(set);
      item = list.end() - 1;
      value = index_in(placement->sets, set);
    }
    if (const auto [variable, offset] = placement->readings[0]; variable >= 0)
      states[variable] = static_cast<int>(value - offset);
    list.erase(item);
  }
  return states;
}

}  // namespace

// The ranking settles every other variable too, so a search finds the one state of each that has any
// probability. It steps back only over the few flags that are drawn before their item's slot.
std::vector<int> assignment_for(const Compiled& compiled, const Ranking& ranking,
                                const Resources& resources) {
  const Network& network = compiled.network;
  resources.require({.memory_bytes = sizeof(double) * table_entries(network)},
                    "holding the network's tables");
  std::vector<std::vector<double>> tables(network.factors.size());
  for (std::size_t v = 0; v < tables.size(); ++v) fill_table(network, network.factors[v], tables[v]);
  std::vector<int> known = placed_states(compiled, ranking);
  known.back() = 1;  // The guard's likelier state.

  std::vector<int> states(known.size(), hidden);
  for (std::size_t v = 0; v < states.size();) {
    if (++states[v] == network.variables[v].size) {
      states[v] = hidden;
      if (v-- == 0)
        throw LimitError("the likeliest ranking needs an entry that is below the range of a double");
      continue;
    }
    std::size_t entry = 0;
    for (const int member : network.factors[v].scope)
      entry = entry * network.variables[member].size + states[member];
    if (tables[v][entry] > 0 && (known[v] == hidden || known[v] == states[v])) ++v;
  }
  return states;
}

}  // namespace mallownet

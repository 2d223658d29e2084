#include "network/components.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "network/tables.hpp"

namespace mallownet {

std::vector<std::vector<int>> connected_parts(const Network& network) {
  boost::disjoint_sets_with_storage<> sets(network.variables.size());
  for (const Factor& factor : network.factors)
    for (int variable : factor.scope) sets.union_set<std::size_t>(variable, factor.scope.back());
  std::vector<std::vector<int>> parts(network.variables.size());
  for (std::size_t v = 0; v < parts.size(); ++v) parts[sets.find_set(v)].push_back(static_cast<int>(v));
  std::erase_if(parts, [](const std::vector<int>& part) { return part.empty(); });
  return parts;
}

Network part_of(const Network& network, std::span<const int> variables, std::span<const int> states) {
  Network part;
  for (int v : variables) {
    if (states[v] != hidden)
      part.observations.push_back({static_cast<int>(part.variables.size()), states[v]});
    part.variables.push_back({"", network.variables[v].size});
    part.factors.push_back(network.factors[v]);
    for (int& member : part.factors.back().scope)
      member = static_cast<int>(std::ranges::lower_bound(variables, member) - variables.begin());
  }
  return part;
}

}  // namespace mallownet

#include "network/arcs.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

#include "mallownet/error.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

// A depth-first search from each variable to its ancestors, which must never come back to its own path.
void require_acyclic(const Network& network, std::string_view source) {
  std::vector<std::size_t> parents_seen(network.variables.size());
  std::vector<bool> is_on_path(network.variables.size());
  std::vector<int> path;  // Each variable is a parent of the one before it.
  for (int start = 0; start < std::ssize(network.variables); ++start)
    for (path = {start}; !path.empty();) {
      const int child = path.back();
      const auto parents = parents_of(network.factors[child]);
      is_on_path[child] = parents_seen[child] < parents.size();
      if (!is_on_path[child]) {
        path.pop_back();
        continue;
      }
      const int parent = path.emplace_back(parents[parents_seen[child]++]);
      if (!is_on_path[parent]) continue;
      std::vector<std::string> cycle;
      for (int place = int_size(path) - 1, first = index_in(path, parent); place >= first; --place)
        cycle.push_back(network.variables[path[place]].name);
      Place{std::string(source)}.fail("the network has a cycle: " + joined(cycle, " -> "));
    }
}

std::vector<std::vector<int>> components_of(const Network& network) {
  boost::disjoint_sets_with_storage<> sets(network.variables.size());
  for (const Factor& factor : network.factors)
    for (int variable : factor.scope) sets.union_set<std::size_t>(variable, factor.scope.back());
  std::vector<std::vector<int>> components(network.variables.size());
  for (std::size_t v = 0; v < components.size(); ++v)
    components[sets.find_set(v)].push_back(static_cast<int>(v));
  std::erase_if(components, [](const std::vector<int>& component) { return component.empty(); });
  return components;
}

Network subnetwork(const Network& network, std::span<const int> variables, std::span<const int> states) {
  Network component;
  for (int v : variables) {
    if (states[v] != hidden) component.observations.push_back({int_size(component.variables), states[v]});
    component.variables.push_back({"", network.variables[v].size});
    component.factors.push_back(network.factors[v]);
    for (int& member : component.factors.back().scope) member = count_less(variables, member);
  }
  return component;
}

std::vector<bool> bearing_on_evidence(const Network& network) {
  std::vector<bool> bears(network.variables.size());
  for (const Observation& observation : network.observations) bears[observation.variable] = true;
  for (std::size_t v = bears.size(); v-- > 0;)
    if (bears[v])
      for (const int parent : network.factors[v].scope) bears[parent] = true;
  return bears;
}

bool is_bare_product(const Network& network) {
  const std::vector<int> states = fixed_states(network);
  const std::vector<bool> bears = bearing_on_evidence(network);
  for (std::size_t v = 0; v < bears.size(); ++v)
    if (bears[v] &&
        std::ranges::count(network.factors[v].scope, hidden, [&](int member) { return states[member]; }) > 1)
      return false;
  return true;
}

}  // namespace mallownet

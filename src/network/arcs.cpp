#include "network/arcs.hpp"

#include <fmt/format.h>
#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>

#include "mallownet/error.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"

namespace mallownet {

void require_acyclic(const Network& network, std::string_view source) {
  enum class Visit { never, open, closed };
  struct Step {
    int variable;
    std::size_t next_parent = 0;
  };
  std::vector<Visit> visits(network.variables.size());
  std::vector<Step> path;  // Each is a parent of the one before.
  const auto enter = [&](int variable) {
    if (visits[variable] == Visit::open) {
      std::string cycle = network.variables[variable].name;
      for (; path.back().variable != variable; path.pop_back())
        cycle += fmt::format(" -> {}", network.variables[path.back().variable].name);
      throw InputError(fmt::format("{}: the network has a cycle: {} -> {}", source, cycle,
                                   network.variables[variable].name));
    }
    if (visits[variable] == Visit::closed) return;
    visits[variable] = Visit::open;
    path.push_back({variable});
  };
  for (int start = 0; start < std::ssize(visits); ++start)
    for (enter(start); !path.empty();) {
      Step& step = path.back();
      const std::vector<int>& scope = network.factors[step.variable].scope;
      if (step.next_parent + 1 < scope.size()) {
        enter(scope[step.next_parent++]);
      } else {
        visits[step.variable] = Visit::closed;
        path.pop_back();
      }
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

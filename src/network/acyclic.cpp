#include "network/acyclic.hpp"

#include <fmt/format.h>

#include "mallownet/error.hpp"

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

}  // namespace mallownet

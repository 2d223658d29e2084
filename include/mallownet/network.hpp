#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mallownet {

struct Variable {
  std::string name;  ///< Unique. In a compiled network, ASCII and letter-first, as are the states.
  int size;
  std::vector<std::string> states{};  ///< Empty means s0, s1, ...
  std::string meaning{};              ///< What the variable and its states stand for. Any text.

  std::string state_name(int state) const {
    return states.empty() ? 's' + std::to_string(state) : states[state];
  }
};

/// A table that is computed on demand, so a network's structure and cost are known before any entry.
struct Factor {
  std::vector<int> scope;
  /// Writes the entries into zeros. The last variable of the scope varies fastest.
  std::function<void(std::span<double>)> fill;
};

struct Observation {
  int variable;
  int state;
};

/// A product of tables over discrete variables. If it is Bayesian, factor i is the distribution of
/// variable i, which is last in its scope.
struct Network {
  bool bayesian = true;
  std::vector<Variable> variables;
  std::vector<Factor> factors;
  std::vector<Observation> observations;
};

}  // namespace mallownet

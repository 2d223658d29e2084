#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "mallownet/matrix.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

struct Variable {
  std::string name;  ///< Unique. In a compiled network, ASCII and letter-first, as are the states.
  int size;
  std::vector<std::string> states{};  ///< Empty means that they are numbered.
  std::string meaning{};              ///< What the variable and its states stand for. Any text.
  std::string symbol{};  ///< Such as X_1^3, in the published construction. Drawings and tables prefer it.
  char letter = 's';     ///< Numbered states go by this letter and their number, as in s0, s1, ...
  int first_number = 0;

  const std::string& shown_name() const { return symbol.empty() ? name : symbol; }
  std::string state_name(int state) const {
    return states.empty() ? letter + std::to_string(first_number + state) : states[state];
  }
  std::vector<std::string> state_names() const {
    std::vector<std::string> names = states;
    for (int state = static_cast<int>(names.size()); state < size; ++state)
      names.push_back(state_name(state));
    return names;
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

  bool operator==(const Observation&) const = default;
};

/// A product of tables over discrete variables. If it is Bayesian, factor i is the distribution of
/// variable i, which is last in its scope.
struct Network {
  bool bayesian = true;
  std::vector<Variable> variables;
  std::vector<Factor> factors;
  std::vector<Observation> observations;
};

/// Whether factor i ends in variable i, as in a Bayesian network.
bool has_a_table_for_each_variable(const Network& network);

/// Each variable's parents. There are none unless it has a table for each variable.
std::vector<std::span<const int>> parents_of(const Network& network);

/// The table of the variable with this name or symbol: a row for each joint state of its parents. Throws
/// InputError if there is no such variable or table.
std::pair<int, Matrix> table_of(const Network& network, std::string_view name,
                                const Resources& resources = {});

/// Says which row of a Bayesian network is the first not to sum to 1, beyond rounding. Empty if all do.
std::string improper_row(const Network& network, const Resources& resources = {});

}  // namespace mallownet

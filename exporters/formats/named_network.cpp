#include "exporters/formats/named_network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "network/arcs.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

void NamedNetwork::add_variable(Variable variable, const std::string& observed, int line) {
  variable.size = int_size(variable.states);
  if (variable.name.empty()) fail(line, "a variable has no name");
  if (variable.size == 0) fail(line, fmt::format("{} has no states", excerpt(variable.name)));
  if (!index_.emplace(variable.name, index_.size()).second)
    fail(line, fmt::format("two variables are named {}", excerpt(variable.name)));
  if (!observed.empty()) {
    const auto state = index_in(variable.states, observed);
    if (state == variable.size)
      fail(line, fmt::format("{} is observed as {}, which is not one of its states", excerpt(variable.name),
                             excerpt(observed)));
    network_.observations.push_back({int_size(network_.variables), state});
  }
  network_.variables.push_back(std::move(variable));
  lines_.push_back(line);
}

int NamedNetwork::index_of(const std::string& name, int line) const {
  const auto found = index_.find(name);
  if (found == index_.end()) fail(line, fmt::format("no variable is named {}", excerpt(name)));
  return found->second;
}

void NamedNetwork::link(Table& table) {
  const std::string child = excerpt(table.child);
  Factor factor{{}, std::move(table.fill)};
  table.parents.push_back(table.child);
  for (const std::string& name : table.parents) factor.scope.push_back(index_of(name, table.line));
  std::vector<int> distinct = factor.scope;
  sort_unique(distinct);
  if (distinct.size() < factor.scope.size())
    fail(table.line, fmt::format("the table of {} names a variable twice", child));
  if (const double cells = cell_count(network_, factor.scope); cells != table.entries.value_or(cells))
    fail(table.line, fmt::format("the table of {} should have {} entries, but has {}", child,
                                 show_count(cells), show_count(*table.entries)));
  Factor& slot = network_.factors[factor.scope.back()];
  if (slot.fill) fail(table.line, fmt::format("{} has two tables", child));
  slot = std::move(factor);
}

Network NamedNetwork::finish() && {
  network_.factors.resize(network_.variables.size());
  for (Table& table : tables_) link(table);
  for (std::size_t v = 0; v < network_.variables.size(); ++v)
    if (!network_.factors[v].fill)
      fail(lines_[v], fmt::format("{} has no table", excerpt(network_.variables[v].name)));
  require_acyclic(network_, source_);
  return std::move(network_);
}

std::string table_heading(const Network& network, const Factor& factor, std::string_view separator) {
  const auto parents = transformed(parents_of(factor), [&](int v) { return network.variables[v].name; });
  return fmt::format("( {}{}{} )", network.variables[factor.scope.back()].name, parents.empty() ? "" : " | ",
                     joined(parents, separator));
}

std::string observed_state(std::string_view property) {
  constexpr std::string_view key = "observed ";
  if (!property.starts_with(key)) return "";
  property = trimmed(property.substr(key.size()));
  if (property.starts_with('=')) property = trimmed(property.substr(1));
  if (property.size() > 1 && property.starts_with('"') && property.ends_with('"'))
    property = property.substr(1, property.size() - 2);
  return std::string(property);
}

void require_a_table_for_each_variable(const Network& network, std::string_view format) {
  if (!has_a_table_for_each_variable(network))
    throw InputError(
        fmt::format("{} needs a table for each variable, and this Markov network has others", format));
}

// A variable's name is one word. A state may also have signs and inner spaces, as those of bnlearn do.
void require_plain_names(const Network& network, std::string_view format) {
  require_a_table_for_each_variable(network, format);
  const auto require = [&](const std::string& name, std::string_view barred) {
    if (name.empty() || name.find_first_of(barred) != std::string::npos ||
        name.find("//") != std::string::npos || std::ranges::any_of(name, is_control))
      throw InputError(fmt::format("{} cannot hold the name {}, though XMLBIF can", format, excerpt(name)));
  };
  for (const Variable& variable : network.variables) {
    require(variable.name, "\"\\%*(){};,|[]= ");
    for (const std::string& state : variable.states) require(state, "\"\\%*(){};,|");
  }
}

std::string plain_description(std::string_view meaning) {
  std::string text(meaning);
  for (char& c : text)
    if (is_control(c) || contains(std::string_view("\"\\%/*(){}[];|="), c)) c = '_';
  return text;
}

}  // namespace mallownet

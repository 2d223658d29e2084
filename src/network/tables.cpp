#include "network/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "mallownet/error.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {

double cell_count(const Network& network, std::span<const int> scope) {
  double cells = 1;
  for (int variable : scope) cells *= network.variables[variable].size;
  return cells;
}

double table_entries(const Network& network) {
  double entries = 0;
  for (const Factor& factor : network.factors) entries += cell_count(network, factor.scope);
  return entries;
}

double largest_table(const Network& network) {
  double entries = 0;
  for (const Factor& factor : network.factors) entries = std::max(entries, cell_count(network, factor.scope));
  return entries;
}

std::vector<int> fixed_states(const Network& network) {
  std::vector<int> states = transformed(
      network.variables, [](const Variable& variable) { return variable.size == 1 ? 0 : hidden; });
  for (const auto& [variable, state] : network.observations) states[variable] = state;
  return states;
}

void fill_table(const Network& network, const Factor& factor, std::vector<double>& table) {
  const auto entries = static_cast<std::size_t>(cell_count(network, factor.scope));
  if (entries > table.capacity()) table = std::vector<double>();  // Never hold the old beside the new.
  table.clear();
  table.resize(entries);
  factor.fill(table);
}

void for_each_table(const Network& network, const Resources& resources,
                    const std::function<void(const Factor&, std::span<const double>)>& visit) {
  resources.require({.memory_bytes = sizeof(double) * largest_table(network)}, "the largest table");
  std::vector<double> table;
  table.reserve(static_cast<std::size_t>(largest_table(network)));
  for (const Factor& factor : network.factors) {
    fill_table(network, factor, table);
    visit(factor, table);
  }
}

RowSums row_sums(const Network& network, double tolerance, bool may_be_scaled, const Resources& resources) {
  RowSums sums;
  for_each_table(network, resources, [&](const Factor& factor, std::span<const double> table) {
    if (factor.scope.empty()) return;
    const Variable& variable = network.variables[factor.scope.back()];
    const auto row_sum = [&](std::size_t row) {
      return sum_of(table.subspan(row * variable.size, variable.size));
    };
    const double bits = may_be_scaled ? std::round(std::log2(row_sum(0))) : 0;
    const double expected = std::exp2(bits);
    sums.log_scale -= bits * std::numbers::ln2;
    const std::size_t rows = table.size() / variable.size;
    const auto is_one = [&](double sum) { return std::abs(sum / expected - 1) < tolerance; };
    for (std::size_t row = 0; row < rows && sums.fault.empty(); ++row) {
      if (is_one(row_sum(row))) continue;
      const bool total_is_right = is_one(sum_of(table) / rows);
      sums.fault = fmt::format("row {} of {} sums to {:.12g}{}", row + 1, variable.name, row_sum(row),
                               total_is_right ? " (as if the table had been written transposed)" : "");
    }
  });
  return sums;
}

std::string improper_row(const Network& network, const Resources& resources) {
  return network.bayesian ? row_sums(network, printed_row_rounding, false, resources).fault : "";
}

bool has_a_table_for_each_variable(const Network& network) {
  int variable = 0;
  for (const Factor& factor : network.factors)
    if (factor.scope.empty() || factor.scope.back() != variable++) return false;
  return variable == std::ssize(network.variables);
}

std::vector<std::span<const int>> parents_of(const Network& network) {
  if (!has_a_table_for_each_variable(network))
    return std::vector<std::span<const int>>(network.variables.size());
  return transformed(network.factors, [](const Factor& factor) { return parents_of(factor); });
}

int variable_named(const Network& network, std::string_view name) {
  std::vector<std::string> names;
  for (const Variable& variable : network.variables) {
    if (variable.name == name || variable.shown_name() == name) return int_size(names);
    names.push_back(variable.name);
  }
  throw InputError(fmt::format("no variable is named {}{}", excerpt(name), suggestion(name, names)));
}

std::pair<int, Matrix> table_of(const Network& network, std::string_view name, const Resources& resources) {
  const int v = variable_named(network, name);
  if (!has_a_table_for_each_variable(network))
    throw InputError("the variables of this Markov network have no tables of their own");
  const double cells = cell_count(network, network.factors[v].scope);
  resources.require({.memory_bytes = sizeof(double) * cells}, "the table");
  Matrix table(static_cast<std::size_t>(cells) / network.variables[v].size, network.variables[v].size);
  network.factors[v].fill(table.cells());
  return {v, std::move(table)};
}

Factor table_of_ones(std::vector<int> scope) {
  return {std::move(scope), [](std::span<double> table) { std::ranges::fill(table, 1.0); }};
}

}  // namespace mallownet

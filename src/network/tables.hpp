#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "mallownet/network.hpp"
#include "numeric/wide.hpp"

// Small facts about a network's variables and tables.
namespace mallownet {

/// Writes a table's entries into zeros.
using Fill = decltype(Factor::fill);

/// A Fill that can also keep the entries that a double would round to 0. Given a second table of zeros, it
/// writes each entry into one of the two.
struct WideFill {
  std::function<void(std::span<double>, std::span<Wide>)> fill;

  void operator()(std::span<double> table) const { fill(table, {}); }
};

/// The product of the variables' sizes. A double, since a network may be laid out far past any memory.
double cell_count(const Network& network, std::span<const int> scope);

double table_entries(const Network& network);
double largest_table(const Network& network);

/// In a Bayesian network, a table's own variable is last in its scope.
inline std::span<const int> parents_of(const Factor& factor) {
  return std::span(factor.scope).first(factor.scope.size() - 1);
}

/// The variable with this name or symbol. Throws InputError if there is none.
int variable_named(const Network& network, std::string_view name);

constexpr int hidden = -1;

/// The state of each observed or one-valued variable, and `hidden` for the others.
std::vector<int> fixed_states(const Network& network);

/// Computes the factor's entries into `table`, whose memory is reused where it is large enough.
void fill_table(const Network& network, const Factor& factor, std::vector<double>& table);

/// Most entries of a compiled network are 0, so the loops over them take four at a time where they can.
inline bool are_four_zeros(const double* entries) {
  const auto bits = [&](int at) { return std::bit_cast<std::uint64_t>(entries[at]); };
  return (bits(0) | bits(1) | bits(2) | bits(3)) == 0;
}

/// Calls visit(factor, its entries) for each factor.
void for_each_table(const Network& network, const Resources& resources,
                    const std::function<void(const Factor&, std::span<const double>)>& visit);

/// How far the sum of a row may be from 1 in the file of another program, which may print only five digits.
constexpr double printed_row_rounding = 1e-4;

struct RowSums {
  std::string fault;     ///< About the first row that is off, or empty.
  double log_scale = 0;  ///< What undoes the tables' scales, where they may have any.
};

/// Whether each row sums to 1 within `tolerance`, or if the tables may be scaled, to its table's power of
/// two.
RowSums row_sums(const Network& network, double tolerance, bool may_be_scaled, const Resources& resources);

Factor table_of_ones(std::vector<int> scope);

}  // namespace mallownet

#pragma once

#include <array>

#include "mallownet/compile.hpp"
#include "network/tables.hpp"

namespace mallownet {

/// Until an open network is observed, its comparisons are hidden leaves like the queries.
constexpr std::array both_questions{&Compiled::comparisons, &Compiled::queries};

Fill constant_table(std::vector<double> entries);

/// Returns the new variable's index.
int add_variable(Network& network, Variable variable, std::vector<int> parents, Fill fill);

/// Puts networks side by side in one: those of a model's pieces, or of a mixture's clusters.
class NetworkJoiner {
 public:
  Compiled whole;

  /// The part's variables follow those so far, and its item i is the whole's items[i]. Placements and the
  /// pieces' summaries keep their item numbers.
  void add(Compiled part, std::span<const Item> items);

 private:
  int peak_width_ = 0;
};

/// Splits a problem into its independent pieces, and joins their networks. The model is no mixture. The last
/// piece has the queries.
Compiled compile_pieces(const Problem& problem, const CompileOptions& options, const Resources& resources);

/// The same for each of two or more clusters, under a root. The root is the last query.
Compiled compile_mixture(const Problem& problem, const CompileOptions& options, const Resources& resources);

}  // namespace mallownet

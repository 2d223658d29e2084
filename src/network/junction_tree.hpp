#pragma once

#include <span>
#include <vector>

#include "mallownet/network.hpp"

namespace mallownet {

/// The clique in which one variable is eliminated. Its message is over the separator.
struct Bucket {
  int variable;
  std::vector<int> separator{};
  std::vector<int> factors{};
  std::vector<int> children{};  ///< Earlier buckets. A bucket with an empty separator is a root.
};

/// A bucket for each variable that is neither observed nor one-valued, in the given order, which must hold
/// them all. Factors without such a variable are in no bucket.
std::vector<Bucket> junction_tree(const Network& network, std::span<const int> order);

double clique_cells(const Network& network, const Bucket& bucket);

/// The most table entries that solve() holds at once. Only PR can free a table once it is used.
double peak_entries(const Network& network, std::span<const Bucket> tree, bool frees_tables);

}  // namespace mallownet

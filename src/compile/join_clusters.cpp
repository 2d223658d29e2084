#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compile/encodings.hpp"
#include "compile/join_pieces.hpp"
#include "network/tables.hpp"
#include "ranking/clusters.hpp"
#include "support/sequences.hpp"

// A mixture has one network for each cluster, under a root.
//
// The root picks a cluster, and a flag for each says whether it is that one. A cluster's observed variables
// hold for certain unless its flag is set, so the networks of the others sum to 1, and P(observations) is the
// weighted sum. The flags, rather than the root, join the cliques, which then only double.
//
// A query, or a comparison of an open network, takes the value of the picked cluster's own. In a full network
// the hidden variables of the other clusters are fixed too, so that an assignment stands for one cluster and
// one ranking.
namespace mallownet {
namespace {

constexpr int root = 0;

// Keeps the table where the flag is set. Elsewhere the variable takes its first state. The flag comes just
// before its cluster's variables, so it is -1 in their numbers.
void switch_by_flag(Factor& factor, int size) {
  factor.scope.insert(factor.scope.begin(), -1);
  factor.fill = [size, fill = std::move(factor.fill)](std::span<double> table) {
    const std::size_t half = table.size() / 2;
    for (std::size_t row = 0; row < half; row += size) table[row] = 1;
    fill(table.subspan(half));
  };
}

// The table of a copy of the second parent, or of the third where the first is set.
auto either(std::size_t size) {
  return [size](std::span<double> table) {
    for (std::size_t row = 0; row < 2 * size * size; ++row)
      table[row * size + (row < size * size ? row / size : row % size)] = 1;
  };
}

void add_root(Network& network, std::span<const Cluster> clusters) {
  Variable variable{"cluster", int_size(clusters), {}, "the voter's cluster"};
  for (int k = 1; k <= variable.size; ++k) variable.states.push_back(fmt::format("c{}", k));
  add_variable(network, std::move(variable), {}, constant_table(transformed(clusters, &Cluster::weight)));
}

int add_flag(Network& network, int k) {
  return add_variable(network,
                      {fmt::format("in_c{}", k + 1),
                       2,
                       {"no", "yes"},
                       fmt::format("whether the voter is in cluster {}", k + 1)},
                      {root}, [k](std::span<double> table) {
                        for (int other = 0; 2 * other < std::ssize(table); ++other)
                          table[2 * other + (other == k)] = 1;
                      });
}

// Gives the query of cluster k a variable that covers the earlier clusters too. Those may have answered their
// queries in another order.
void join_query(Network& network, int k, int flag, Query& query, std::span<const Query> earlier) {
  const Query& so_far =
      *std::ranges::find_if(earlier, [&](const Query& other) { return other.asks_the_same(query); });
  Variable variable = network.variables[query.variable];
  if (k + 1 < network.variables[root].size) {
    variable.name.insert(0, fmt::format("c1_to_c{}_", k + 1));
    variable.meaning.insert(0, fmt::format("if the voter is in one of the first {} clusters, ", k + 1));
  }
  query.variable =
      add_variable(network, variable, {flag, so_far.variable, query.variable}, either(variable.size));
}

void add_cluster(NetworkJoiner& joiner, int k, const Ranking& reference, Compiled part, bool is_full) {
  Compiled& whole = joiner.whole;
  const int flag = add_flag(whole.network, k);
  const int variables = int_size(part.network.variables);
  const std::vector<int> states = fixed_states(part.network);
  for (int v = 0; v < variables; ++v)
    if (is_full || states[v] != hidden)
      switch_by_flag(part.network.factors[v], part.network.variables[v].size);
  for (PieceSummary& piece : part.pieces) piece.cluster = k;
  if (is_full) whole.placements.push_back({Placement::Kind::cluster, -1, {{root, -k}}, {reference}});

  Compiled earlier;
  for (const auto questions : both_questions) std::swap(earlier.*questions, whole.*questions);
  joiner.add(std::move(part), reference);
  if (k > 0)
    for (const auto questions : both_questions)
      for (Query& query : whole.*questions) join_query(whole.network, k, flag, query, earlier.*questions);

  for (Variable& variable : std::span(whole.network.variables).subspan(flag + 1, variables)) {
    variable.name.insert(0, fmt::format("c{}_", k + 1));
    variable.meaning.insert(0, fmt::format("under cluster {}, ", k + 1));
    variable.symbol.clear();
  }
}

}  // namespace

Compiled compile_mixture(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  const std::span<const Cluster> clusters = problem.model.clusters();
  const Budget budget(resources, clusters.size());
  NetworkJoiner joiner;
  add_root(joiner.whole.network, clusters);
  LayoutRoom room{resources.memory_bytes};
  double entries = 0;
  for (int k = 0; k < std::ssize(clusters); ++k) {
    CompileOptions own = relabelled(options, clusters[k].places);
    if (options.encoding == Encoding::automatic)
      own.max_entries = std::max(options.max_entries - entries, 0.0);
    Compiled part = compile_pieces({clusters[k].model, in_cluster(problem.evidence, clusters[k])}, own,
                                   budget.share(1, {HUGE_VAL, room.limit - room.held}));
    room = room.holding(layout_bytes::of(part.network));
    entries += table_entries(part.network);
    add_cluster(joiner, k, reference_of(clusters[k]), std::move(part), options.full);
  }
  joiner.whole.queries.push_back({root});
  return std::move(joiner.whole);
}

}  // namespace mallownet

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

class MixtureCompiler {
 public:
  MixtureCompiler(const Model& model, bool is_full) : model_(model), is_full_(is_full) {
    Variable variable{"cluster", int_size(model.clusters()), {}, "the voter's cluster"};
    std::vector<double> weights;
    for (const Cluster& cluster : model.clusters()) {
      weights.push_back(cluster.weight);
      variable.states.push_back(fmt::format("c{}", weights.size()));
    }
    add_variable(whole_.network, std::move(variable), {}, constant_table(std::move(weights)));
  }

  void add_cluster(int k, Compiled part) {
    const int flag = add_variable(whole_.network,
                                  {fmt::format("in_c{}", k + 1),
                                   2,
                                   {"no", "yes"},
                                   fmt::format("whether the voter is in cluster {}", k + 1)},
                                  {root}, [k](std::span<double> table) {
                                    for (int other = 0; 2 * other < std::ssize(table); ++other)
                                      table[2 * other + (other == k)] = 1;
                                  });
    const Ranking reference = reference_of(model_.clusters()[k]);
    std::vector<Variable> asked;
    for (const auto questions : both_questions)
      for (const Query& query : part.*questions) asked.push_back(part.network.variables[query.variable]);
    place_under_cluster(k, part);
    if (is_full_) whole_.placements.push_back({Placement::Kind::cluster, -1, {{root, -k}}, {reference}});
    Compiled earlier;
    for (const auto questions : both_questions) std::swap(earlier.*questions, whole_.*questions);
    joiner_.add(std::move(part), reference);
    if (k == 0) return;
    for (auto variable = asked.begin(); const auto questions : both_questions)
      for (Query& query : whole_.*questions)
        join_query(k, flag, query, earlier.*questions, std::move(*variable++));
  }

  Compiled finish() && {
    whole_.queries.push_back({root});
    return std::move(whole_);
  }

 private:
  void place_under_cluster(int k, Compiled& part) const {
    Network& network = part.network;
    std::vector<bool> is_switched(network.variables.size(), is_full_);
    for (const Observation& observation : network.observations) is_switched[observation.variable] = true;
    for (std::size_t v = 0; v < is_switched.size(); ++v) {
      Variable& variable = network.variables[v];
      variable.name = fmt::format("c{}_{}", k + 1, variable.name);
      variable.meaning = fmt::format("under cluster {}, {}", k + 1, variable.meaning);
      variable.symbol.clear();
      if (is_switched[v]) switch_by_flag(network.factors[v], variable.size);
    }
    for (PieceSummary& piece : part.pieces) piece.cluster = k;
  }

  // Gives the query a variable that covers the earlier clusters too. They answer their queries in other
  // orders.
  void join_query(int k, int flag, Query& query, std::span<const Query> earlier, Variable variable) {
    const Query& so_far =
        *std::ranges::find_if(earlier, [&](const Query& other) { return other.asks_the_same(query); });
    if (k + 1 < std::ssize(model_.clusters())) {
      variable.name = fmt::format("c1_to_c{}_{}", k + 1, variable.name);
      variable.meaning =
          fmt::format("if the voter is in one of the first {} clusters, {}", k + 1, variable.meaning);
    }
    const int size = variable.size;
    query.variable = add_variable(whole_.network, std::move(variable),
                                  {flag, so_far.variable, query.variable}, either(size));
  }

  const Model& model_;
  bool is_full_;
  NetworkJoiner joiner_;
  Compiled& whole_ = joiner_.whole;
};

}  // namespace

Compiled compile_mixture(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  const std::span<const Cluster> clusters = problem.model.clusters();
  const Budget budget(resources, clusters.size());
  MixtureCompiler compiler(problem.model, options.full);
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
    compiler.add_cluster(k, std::move(part));
  }
  return std::move(compiler).finish();
}

}  // namespace mallownet

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compile/encodings.hpp"
#include "mallownet/treewidth.hpp"
#include "network/tables.hpp"
#include "ranking/clusters.hpp"

// The root picks a cluster, and a flag for each says whether it is that one. A cluster's observed variables
// hold for certain unless its flag is set, so the networks of the others sum to 1, and P(observations) is the
// weighted sum. The flags, rather than the root, join the cliques, which then only double.
//
// A query takes the value of the picked cluster's own. In a full network the hidden variables of the other
// clusters are fixed too, so that an assignment stands for one cluster and one ranking.
namespace mallownet {
namespace {

constexpr int root = 0;

CompileOptions in_cluster(CompileOptions options, const Cluster& cluster) {
  for (Item& item : options.ranks) item = cluster.places[item];
  for (auto& [item, rival] : options.pairs) item = cluster.places[item], rival = cluster.places[rival];
  return options;
}

// The same table where `flag` is set. Elsewhere the variable takes its first state.
Factor only_if(int flag, Factor factor, int size) {
  factor.scope.insert(factor.scope.begin(), flag);
  factor.fill = [size, fill = std::move(factor.fill)](std::span<double> table) {
    const std::size_t half = table.size() / 2;
    for (std::size_t row = 0; row < half; row += size) table[row] = 1;
    fill(table.subspan(half));
  };
  return factor;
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
    Variable variable{"cluster", static_cast<int>(model.clusters().size()), {}, "the voter's cluster"};
    std::vector<double> weights;
    for (const Cluster& cluster : model.clusters()) {
      weights.push_back(cluster.weight);
      variable.states.push_back(fmt::format("c{}", weights.size()));
    }
    add(std::move(variable), {},
        [weights](std::span<double> table) { std::ranges::copy(weights, table.begin()); });
  }

  void add_cluster(int k, Compiled part) {
    const int flag = add({fmt::format("in_c{}", k + 1),
                          2,
                          {"no", "yes"},
                          fmt::format("whether the voter is in cluster {}", k + 1)},
                         {root}, [k](std::span<double> table) {
                           for (int other = 0; 2 * other < std::ssize(table); ++other)
                             table[2 * other + (other == k)] = 1;
                         });
    const int first = flag + 1;
    const Ranking reference = reference_of(model_.clusters()[k]);
    std::vector<Variable> asked;
    for (const Query& query : part.queries) asked.push_back(part.network.variables[query.variable]);
    add_network(k, flag, std::move(part.network));
    for (PieceSummary& piece : part.pieces) {
      piece.cluster = k;
      piece.end_variable += first;
      whole_.pieces.push_back(std::move(piece));
    }
    for (std::size_t q = 0; q < asked.size(); ++q) {
      const auto [variable, item, rival] = part.queries[q];
      add_query(k, flag, {first + variable, reference[item], rival < 0 ? -1 : reference[rival]},
                std::move(asked[q]));
    }
    earlier_ = std::exchange(whole_.queries, {});
    if (is_full_) whole_.placements.push_back({Placement::Kind::cluster, -1, {{root, -k}}, {reference}});
    for (Placement& placement : part.placements) {
      for (Reading& reading : placement.readings) reading.variable += reading.variable < 0 ? 0 : first;
      whole_.placements.push_back(std::move(placement));
    }
    note_widths(part, reference);
  }

  Compiled finish(Encoding encoding) && {
    whole_.queries = std::move(earlier_);
    whole_.queries.push_back({root});
    whole_.encoding = encoding;
    tell_apart(whole_.network.variables);
    whole_.sweep_order = order_of_last_use(whole_.network);
    return std::move(whole_);
  }

 private:
  int add(Variable variable, std::vector<int> scope, std::function<void(std::span<double>)> fill) {
    const int added = static_cast<int>(whole_.network.variables.size());
    scope.push_back(added);
    whole_.network.variables.push_back(std::move(variable));
    whole_.network.factors.push_back({std::move(scope), std::move(fill)});
    return added;
  }

  void add_network(int k, int flag, Network part) {
    const int first = flag + 1;
    std::vector<bool> is_switched(part.variables.size(), is_full_);
    for (const auto& [variable, state] : part.observations) {
      is_switched[variable] = true;
      whole_.network.observations.push_back({first + variable, state});
    }
    for (std::size_t v = 0; v < part.variables.size(); ++v) {
      Variable& variable = whole_.network.variables.emplace_back(std::move(part.variables[v]));
      variable.name = fmt::format("c{}_{}", k + 1, variable.name);
      variable.meaning = fmt::format("under cluster {}, {}", k + 1, variable.meaning);
      variable.symbol.clear();
      Factor& factor = part.factors[v];
      for (int& member : factor.scope) member += first;
      whole_.network.factors.push_back(is_switched[v] ? only_if(flag, std::move(factor), variable.size)
                                                      : std::move(factor));
    }
  }

  // Clusters answer their queries in different orders.
  void add_query(int k, int flag, Query query, Variable variable) {
    if (k > 0) {
      const Query& so_far = *std::ranges::find_if(earlier_, [&](const Query& other) {
        return other.item == query.item && other.rival == query.rival;
      });
      if (k + 1 < std::ssize(model_.clusters())) {
        variable.name = fmt::format("c1_to_c{}_{}", k + 1, variable.name);
        variable.meaning =
            fmt::format("if the voter is in one of the first {} clusters, {}", k + 1, variable.meaning);
      }
      const int size = variable.size;
      query.variable = add(std::move(variable), {flag, so_far.variable, query.variable}, either(size));
    }
    whole_.queries.push_back(query);
  }

  void note_widths(const Compiled& part, const Ranking& reference) {
    const int peak_before = peak_width_;
    for (const auto& [item, width] : part.widths) {
      whole_.widths.push_back({reference[item], width});
      peak_width_ = std::max(peak_width_, width);
    }
    if (peak_width_ == peak_before) return;
    whole_.peak_comparisons.clear();
    for (const auto& [winner, loser] : part.peak_comparisons)
      whole_.peak_comparisons.emplace_back(reference[winner], reference[loser]);
  }

  const Model& model_;
  bool is_full_;
  Compiled whole_;
  std::vector<Query> earlier_;  // Over the clusters so far.
  int peak_width_ = 0;
};

}  // namespace

Compiled compile_mixture(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  const std::span<const Cluster> clusters = problem.model.clusters();
  const Budget budget(resources, static_cast<double>(clusters.size()));
  MixtureCompiler compiler(problem.model, options.full);
  LayoutRoom room{resources.memory_bytes};
  double entries = 0;
  for (int k = 0; k < std::ssize(clusters); ++k) {
    CompileOptions own = in_cluster(options, clusters[k]);
    if (options.encoding == Encoding::automatic)
      own.max_entries = std::max(options.max_entries - entries, 0.0);
    Compiled part = compile({clusters[k].model, in_cluster(problem.evidence, clusters[k])}, own,
                            budget.share(1, {HUGE_VAL, room.limit - room.held}));
    room = room.holding(layout_bytes::of(part.network));
    entries += table_entries(part.network);
    compiler.add_cluster(k, std::move(part));
  }
  return std::move(compiler).finish(options.encoding);
}

}  // namespace mallownet

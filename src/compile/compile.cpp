#include "mallownet/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compile/encodings.hpp"
#include "compile/join_pieces.hpp"
#include "mallownet/treewidth.hpp"
#include "network/elimination.hpp"
#include "ranking/groups.hpp"
#include "support/contract.hpp"
#include "support/sequences.hpp"

// The reductions that make a network small assume that all of its evidence holds. A slot is drawn only from
// the allowed range, and one bound stands for several items. With an observation left out, such a network
// gives neither the prior nor a posterior. There are two ways to keep an engine's user from that mistake.
//
// An OPEN network does without those reductions. Reports, which may be wrong, allow none of them. So each
// comparison is compiled as a report at a noise of 0, and the hidden variables are the model's prior.
//
// A SEALED network keeps them, and makes the mistake visible. A chain of binary variables carries "every
// observed variable so far holds" to the queries, which take a last state where it does not. Their other
// states then have the probability P(evidence) * P(state | evidence), times a constant that depends on what
// is observed. Pieces are independent, so only the one with the queries needs the chain. In a mixture every
// piece does, since each bears on the cluster.
namespace mallownet {
namespace {

Compiled compile_model(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  if (problem.model.clusters().size() == 1)
    return compile_pieces({problem.model.clusters()[0].model, problem.evidence}, options, resources);
  return (problem.model.is_mixture() ? compile_mixture : compile_pieces)(problem, options, resources);
}

// A report for each two items in adjacent groups of a chain.
PartialOrder stated_pairs(const PartialOrder& evidence) {
  std::vector<Report> pairs;
  for (const Chain& chain : evidence.chains())
    for (std::size_t g = 1; g < chain.size(); ++g)
      for (const Item winner : chain[g - 1])
        for (const Item loser : chain[g]) pairs.push_back({winner, loser});
  return PartialOrder(evidence.size(), {}, std::move(pairs));
}

Compiled compile_open(const Problem& problem, CompileOptions options, const Resources& resources) {
  if (options.encoding == Encoding::selection)
    throw InputError(
        "a selection network cannot be open, since its states are those that the evidence allows");
  if (options.encoding == Encoding::automatic) options.encoding = Encoding::insertion;
  const double comparisons = count_stated_pairs(problem.evidence) + problem.evidence.reports().size();
  NetworkBuilder(LayoutRoom{resources.memory_bytes})
      .require_room(comparisons + count_of(problem.evidence.reports()));
  // With d comparisons for each item, some list tracks d positions, which take at least d values each.
  const double density = comparisons / std::max(int_size(items_named_by(problem.evidence)), 1);
  require_cost(std::pow(density, density), options.max_open_cost);

  const std::vector<Report>& reports = problem.evidence.reports();
  const PartialOrder certain = stated_pairs(problem.evidence);
  Compiled compiled =
      compile_model({problem.model.with_noise(0), certain.joined(PartialOrder(certain.size(), {}, reports))},
                    options, resources);

  // A certain comparison is observed itself. A report is an observed child of its comparison.
  Network& network = compiled.network;
  const double noise = problem.model.noise();
  for (Query comparison : std::exchange(compiled.comparisons, {})) {
    const int truth = comparison.variable;
    if (count_of(certain.reports(), comparison.item, comparison.rival) > 0)
      compiled.comparisons.push_back(comparison);
    for (int left = count_of(reports, comparison.item, comparison.rival); left > 0; --left) {
      Variable report = network.variables[truth];
      report.name.insert(0, "report_");
      report.meaning.insert(0, "the voter's report on ");
      comparison.variable = add_variable(network, std::move(report), {truth},
                                         constant_table({1 - noise, noise, noise, 1 - noise}));
      compiled.comparisons.push_back(comparison);
    }
  }
  std::ranges::sort(compiled.comparisons, {}, &Query::variable);
  for (const Query& comparison : compiled.comparisons)
    network.observations.push_back({comparison.variable, 0});
  if (options.max_open_cost < HUGE_VAL)
    require_cost(table_entries(network) + min_fill_cells(network, options.max_open_cost),
                 options.max_open_cost);
  return compiled;
}

// The variable that holds where all the observed ones from `first` on do, or -1 if there are none.
int add_conjunction(Network& network, int first) {
  int so_far = -1;
  for (int part = 0; const auto& [observed, state] : network.observations) {
    ++part;
    if (observed < first) continue;
    if (so_far < 0) {
      so_far = observed;
      continue;
    }
    Variable both{fmt::format("evidence_up_to_part_{}", part),
                  2,
                  {"holds", "fails"},
                  fmt::format("whether the parts up to {} that bear on the queries all hold", part)};
    so_far =
        add_variable(network, std::move(both), {so_far, observed}, constant_table({1, 0, 0, 1, 0, 1, 0, 1}));
  }
  return so_far;
}

// Gives the query its table where `conjunction` holds, and a new last state elsewhere.
int add_sealed_query(Network& network, Variable variable, Factor factor, int conjunction) {
  variable.states = variable.state_names();
  variable.states.emplace_back("evidence_fails");
  const std::size_t size = variable.size++;
  factor.scope.pop_back();
  const auto rows = static_cast<std::size_t>(cell_count(network, factor.scope));
  if (conjunction >= 0) factor.scope.insert(factor.scope.begin(), conjunction);
  return add_variable(network, std::move(variable), std::move(factor.scope),
                      [=, fill = std::move(factor.fill)](std::span<double> table) {
                        std::vector<double> own(rows * size);
                        fill(own);
                        for (std::size_t entry = 0; entry < own.size(); ++entry)
                          table[entry + entry / size] = own[entry];
                        for (std::size_t last = rows * (size + 1) + size; last < table.size();
                             last += size + 1)
                          table[last] = 1;
                      });
}

void seal(Compiled& compiled) {
  Network& network = compiled.network;
  const std::size_t parts = network.observations.size();
  for (int part = 0; parts > 1 && std::cmp_less(part, parts); ++part) {
    Variable& variable = network.variables[network.observations[part].variable];
    variable.name = fmt::format("evidence_part_{}_of_{}", part + 1, parts);
    variable.meaning.insert(0, "one part of the evidence: ");
  }
  if (compiled.queries.empty()) return;

  // A mixture's root has children, so a copy of it becomes the query.
  const bool is_mixture = compiled.queries.back().is_membership();
  if (is_mixture) {
    Variable copy = network.variables[0];
    network.variables[0].name = "drawn_cluster";
    network.variables[0].meaning = "the cluster that is drawn by the weights";
    compiled.queries.back().variable =
        add_variable(network, copy, {0}, [size = copy.size](std::span<double> table) {
          for (std::size_t entry = 0; entry < table.size(); entry += size + 1) table[entry] = 1;
        });
  }

  // The queries are the last variables. They are taken off, and put back after the chain.
  const int first_query = compiled.queries.front().variable;
  const std::vector<Variable> variables(network.variables.begin() + first_query, network.variables.end());
  const std::vector<Factor> factors(network.factors.begin() + first_query, network.factors.end());
  network.variables.resize(first_query);
  network.factors.resize(first_query);
  std::vector<PieceSummary>& pieces = compiled.pieces;
  const int conjunction =
      add_conjunction(network, is_mixture || pieces.size() == 1 ? 0 : pieces.end()[-2].end_variable);
  for (std::size_t q = 0; q < variables.size(); ++q)
    compiled.queries[q].variable = add_sealed_query(network, variables[q], factors[q], conjunction);
  if (!pieces.empty()) pieces.back().end_variable = int_size(network.variables);
}

}  // namespace

Compiled compile(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  misuse_if(problem.evidence.size() != problem.model.size(), "model and evidence differ in their items");
  for (const Item item : queried_items(options))
    misuse_if(item < 0 || item >= problem.model.size(), "a query names no item");
  for (const auto& [item, rival] : options.pairs) misuse_if(item == rival, "a pair query needs two items");
  for (const auto& [item, top] : options.tops)
    misuse_if(top < 1 || top > problem.model.size(), "a top query is past the number of items");
  if (problem.model.noise() == 0 && !problem.evidence.reports().empty())
    return compile({problem.model, problem.evidence.made_certain()}, options, resources);

  Compiled compiled = options.kind == NetworkKind::open ? compile_open(problem, options, resources)
                                                        : compile_model(problem, options, resources);
  compiled.encoding = options.encoding;
  compiled.kind = options.kind || options.encoding == Encoding::paper ? options.kind : NetworkKind::sealed;
  if (compiled.kind == NetworkKind::sealed) seal(compiled);
  tell_apart(compiled.network.variables);
  compiled.sweep_order = order_of_last_use(compiled.network);
  return compiled;
}

}  // namespace mallownet

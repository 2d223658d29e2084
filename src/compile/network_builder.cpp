#include "compile/network_builder.hpp"

#include <cassert>
#include <numeric>

#include "mallownet/error.hpp"
#include "network/tables.hpp"
#include "support/sequences.hpp"

namespace mallownet {

namespace {

// The distinct variables among them.
std::vector<int> scope_of(const Parents& parents) {
  std::vector<int> scope;
  for (const Quantity& parent : parents)
    if (!parent.is_constant() && !contains(scope, parent.variable)) scope.push_back(parent.variable);
  return scope;
}

}  // namespace

void TableRow::add_in_proportion(int first, std::span<const Wide> weights) const {
  const Wide total = std::accumulate(weights.begin(), weights.end(), Wide{});
  if (total == Wide{}) return add(first, 1);
  const Wide share = Wide(1) / total;
  for (const Wide weight : weights) {
    if (weight > Wide{}) add(first, weight == total ? Wide(1) : weight * share);
    ++first;
  }
}

NetworkBuilder::RowCounter::RowCounter(const Parents& parents) : fastest_(parents.size()) {
  for (const Quantity& parent : parents) values_.push_back(parent.low);
  for (const int variable : scope_of(parents)) {
    Digit& digit = digits_.emplace_back();
    for (int p = 0; p < std::ssize(parents); ++p)
      if (parents[p].variable == variable) digit.size = parents[p].size, digit.parents.push_back(p);
  }
  values_.push_back(0);
  if (digits_.empty() || digits_.back().parents.size() > 1) return;
  fastest_ = digits_.back().parents[0];
  fastest_size_ = digits_.back().size;
  digits_.pop_back();
}

Quantity NetworkBuilder::add_variable(Label label, int low, int size, const Parents& parents, Fill fill) {
  Network& network = compiled.network;
  const int variable = int_size(network.variables);
  assert(size > 0 &&
         std::ranges::all_of(parents, [&](Quantity parent) { return parent.variable < variable; }));
  require_room(1);
  labels_.emplace_back(std::move(label), low);
  network.variables.push_back({"", size});
  network.factors.push_back({scope_of(parents), std::move(fill)});
  network.factors.back().scope.push_back(variable);
  return {variable, low, size};
}

void NetworkBuilder::add_report(const Report& report, double noise, Quantity flag, int if_right) {
  if (noise == 0)
    return compiled.comparisons.push_back(
        if_right == 1 ? add_comparison(report.winner, report.loser, Quantity::constant(0), flag)
                      : add_comparison(report.winner, report.loser, flag, Quantity::constant(1)));
  const auto rows = [=] {
    return [=](Values values, TableRow row) {
      const int wrong = values[0] == if_right ? 0 : 1;
      row.add(wrong, 1 - noise);
      row.add(1 - wrong, noise);
    };
  };
  require_room(report.count);
  for (int time = 0; time < report.count; ++time)
    observe(add_table(
        describe(states::named_elsewhere, "report_{0}_beats_{1}", "the voter reports that {0} beats {1}",
                 OwnName{report.winner}, OwnName{report.loser}),
        0, 1, {flag}, rows));
}

Query NetworkBuilder::add_comparison(Item item, Item rival, Quantity first, Quantity second) {
  const Quantity loses = compute(
      describe(states::yes_no, "{0}_beats_{1}", "whether {0} beats {1}", OwnName{item}, OwnName{rival}), 0, 1,
      {first, second}, std::not_fn(is_ascending));
  return {loses.variable, item, rival};
}

void NetworkBuilder::add_rank_queries(const CompileOptions& options, Item item, Quantity rank, int items) {
  if (contains(options.ranks, item)) {
    const Label label = describe(states::ranks, "rank_{0}", "the final rank of {0}", OwnName{item});
    compiled.queries.push_back(
        {add_table(label, 0, items - 1, {rank}, certainly(copy_of_parent)).variable, item});
  }
  for (const auto& [asked, top] : options.tops) {
    if (asked != item) continue;
    const Quantity misses =
        compute(describe(states::yes_no, "{0}_in_top_{1}", "whether {0} is among the first {1}",
                         OwnName{item}, Number{top}),
                0, 1, {rank, Quantity::constant(top)}, std::not_fn(is_ascending));
    compiled.queries.push_back({misses.variable, item, -1, top});
  }
}

double joint_states(const Parents& quantities) {
  double states = 1;
  for (auto at = quantities.begin(); at != quantities.end(); ++at)
    if (std::ranges::find(quantities.begin(), at, at->variable, &Quantity::variable) == at)
      states *= at->size;
  return states;
}

}  // namespace mallownet

#include "compile/network_builder.hpp"

#include <cassert>
#include <numeric>

#include "mallownet/error.hpp"

namespace mallownet {

namespace {

// The distinct variables among them.
std::vector<int> scope_of(const Parents& parents) {
  std::vector<int> scope;
  for (const Quantity& parent : parents)
    if (!parent.is_constant() && std::ranges::count(scope, parent.variable) == 0)
      scope.push_back(parent.variable);
  return scope;
}

}  // namespace

void TableRow::add_in_proportion(int first, std::span<const Wide> weights) const {
  const Wide total = std::accumulate(weights.begin(), weights.end(), Wide{});
  if (total == Wide{}) return add(first, 1);
  const Wide share = Wide(1) / total;
  for (const Wide weight : weights) {
    if (weight > Wide{}) add(first, weight == total ? 1 : static_cast<double>(weight * share));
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

void NetworkBuilder::require_room(double variables) const {
  constexpr double most_variables = 2'000'000;
  if (labels_.size() + variables > most_variables)
    throw LimitError("one piece of the network would have over 2,000,000 variables");
  room_.require(bytes(false) + variables * layout_bytes::variable);
}

Quantity NetworkBuilder::add_variable(Label label, int low, int size, const Parents& parents,
                                      std::function<void(std::span<double>)> fill) {
  Network& network = compiled.network;
  const int variable = static_cast<int>(network.variables.size());
  assert(size > 0 &&
         std::ranges::all_of(parents, [&](Quantity parent) { return parent.variable < variable; }));
  require_room(1);
  states_ += size;
  const double entries = joint_states(parents) * size;
  entries_ += entries;
  largest_table_ = std::max(largest_table_, entries);

  labels_.emplace_back(std::move(label), low);
  network.variables.push_back({"", size});
  network.factors.push_back({scope_of(parents), std::move(fill)});
  network.factors.back().scope.push_back(variable);
  return {variable, low, size};
}

void NetworkBuilder::observe(Quantity check) {
  compiled.network.variables[check.variable].states = {"holds", "fails"};
  compiled.network.observations.push_back({check.variable, 0});
}

void NetworkBuilder::require_order(const Label& allowed, Quantity early, Quantity late) {
  require(allowed, {early, late}, [] { return is_ascending; });
}

void NetworkBuilder::add_report(const Report& report, double noise, Quantity flag, int if_right) {
  const auto rows = [=] {
    return [=](Values values, TableRow row) {
      const int wrong = values[0] == if_right ? 0 : 1;
      row.add(wrong, 1 - noise);
      row.add(1 - wrong, noise);
    };
  };
  require_room(report.count);
  for (int time = 0; time < report.count; ++time)
    observe(add_table(label::report(report.winner, report.loser), 0, 1, {flag}, rows));
}

void NetworkBuilder::add_rank_query(Item item, Quantity rank, int items) {
  const Quantity query = add_table(label::rank(item), 0, items - 1, {rank}, certainly(copy_of_parent));

  compiled.queries.push_back({query.variable, item});
}

void NetworkBuilder::add_pair_query(Item item, Item rival, Quantity first, Quantity second) {
  const Quantity query = compute(label::beats(item, rival), 0, 1, {first, second},
                                 [](Values values) { return values[0] < values[1] ? 0 : 1; });

  compiled.queries.push_back({query.variable, item, rival});
}

Compiled NetworkBuilder::finish(const Vocabulary& words) && {
  for (std::size_t v = 0; v < labels_.size(); ++v)
    labels_[v].first(compiled.network.variables[v], labels_[v].second, words);
  return std::move(compiled);
}

double joint_states(const Parents& quantities) {
  double states = 1;
  for (auto at = quantities.begin(); at != quantities.end(); ++at)
    if (std::ranges::find(quantities.begin(), at, at->variable, &Quantity::variable) == at)
      states *= at->size;
  return states;
}

}  // namespace mallownet

#include "mallownet/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "compile/encodings.hpp"
#include "mallownet/error.hpp"
#include "plan/pieces.hpp"
#include "ranking/groups.hpp"
#include "support/units.hpp"

namespace mallownet {
namespace {

// A subproblem, and the numbers that its items have in the whole problem.
struct Part {
  Subproblem sub;
  Group items;
};

Part part_of(const Problem& problem, const CompileOptions& options, Group items, PartialOrder evidence) {
  Part part{{{{}, problem.model.restricted_to(items), std::move(evidence)}, options}, std::move(items)};
  for (const Item item : part.items) part.sub.problem.names.push_back(problem.names[item]);
  const auto renumber = [&](Item& item) {
    item = static_cast<Item>(std::ranges::lower_bound(part.items, item) - part.items.begin());
  };
  for (Item& item : part.sub.options.ranks) renumber(item);
  for (auto& [item, rival] : part.sub.options.pairs) renumber(item), renumber(rival);
  return part;
}

// The published construction stops at the last item that matters, if one q allows that.
Part unsplit(const Problem& problem, const CompileOptions& options) {
  Item last = problem.model.size() - 1;
  if (!options.full && options.ranks.empty() && problem.model.has_one_theta()) {
    std::vector<bool> named = named_items(problem.evidence);
    for (const Item item : queried_items(options)) named[item] = true;
    while (last > 0 && !named[last]) --last;
  }
  return part_of(problem, options, items_between(0, last), PartialOrder(last + 1, problem.evidence.chains()));
}

// The queries go into one block, so that their joint distribution is right too. A rank depends on every item.
std::vector<Part> split(const Problem& problem, const CompileOptions& options) {
  const int size = problem.model.size();
  std::vector<Part> parts;
  PartialOrder rest = problem.evidence;
  if (Group tied = queried_items(options); !tied.empty()) {
    if (!options.ranks.empty()) tied.insert(tied.end(), {0, size - 1});
    const auto blocks =
        independent_blocks(problem.model, rest.joined(PartialOrder(size, {{tied, tied}})), Nesting::allowed);
    const Block& block = *std::ranges::find_if(
        blocks, [&](const Block& b) { return std::ranges::binary_search(b.named, tied[0]); });
    std::vector<int> is_other(size, 1);
    for (const Item item : block.named) is_other[item] = 0;
    auto chains = chains_by_part(rest, is_other, 2);
    const Group items = options.ranks.empty() ? block.items : items_between(0, size - 1);
    parts.push_back(part_of(problem, options, items, order_over(items, std::move(chains[0]))));
    rest = PartialOrder(size, std::move(chains[1]));
  }
  const CompileOptions plain{.encoding = options.encoding, .max_entries = options.max_entries};
  for (Piece& piece : split_into_pieces(problem.model, rest, Nesting::allowed))
    if (!piece.evidence.chains().empty())
      parts.push_back(part_of(problem, plain, std::move(piece.items), std::move(piece.evidence)));
  return parts;
}

std::pair<Fragment, Encoding> compile_subproblem(const Subproblem& sub) {
  const CompileOptions& options = sub.options;
  if (options.encoding == Encoding::paper) return {compile_as_published(sub), Encoding::paper};
  double entries = 0;
  if (options.encoding == Encoding::selection) {
    if (auto fragment = compile_selection(sub, options.max_entries, entries))
      return {std::move(*fragment), Encoding::selection};
    throw LimitError(fmt::format(
        "the selection network would have {} table entries; the limit is {}, and --max-entries raises it",
        entries == HUGE_VAL ? "too many" : "at least " + show_count(entries),
        show_count(options.max_entries)));
  }
  PricedFragment best;
  try {
    best = compile_insertion(sub);
  } catch (const LimitError&) {  // Dense evidence can be too wide to lay out, and yet have few ideals.
    auto chain = options.encoding == Encoding::automatic
                     ? compile_selection(sub, options.max_entries, entries)
                     : std::nullopt;
    if (!chain) throw;
    return {std::move(*chain), Encoding::selection};
  }
  // A partial ranking gives isolated variables, and a chain cannot be narrower than that.
  const bool has_arcs =
      std::ranges::any_of(best.fragment.compiled.widths, [](SweepPoint point) { return point.width > 0; });
  if (options.encoding == Encoding::automatic && (has_arcs || !sub.problem.model.has_one_theta())) {
    auto chain = compile_selection(sub, std::min(options.max_entries, best.cost), entries);
    if (chain && best.improve(std::move(*chain), options.max_entries))
      return {std::move(best.fragment), Encoding::selection};
  }
  return {std::move(best.fragment), Encoding::insertion};
}

int widest(const std::vector<SweepPoint>& widths) {
  return widths.empty() ? 0 : std::ranges::max(widths, {}, &SweepPoint::width).width;
}

// Placements come only with `full`, which makes a single part, so they need no renumbering.
void append(Compiled& whole, Compiled part, const Group& items) {
  Network& network = whole.network;
  const int first = static_cast<int>(network.variables.size());
  std::ranges::move(part.network.variables, std::back_inserter(network.variables));
  for (Factor& factor : part.network.factors) {
    for (int& variable : factor.scope) variable += first;
    network.factors.push_back(std::move(factor));
  }
  for (const Observation& seen : part.network.observations)
    network.observations.push_back({first + seen.variable, seen.state});
  for (const Query& query : part.queries)
    whole.queries.push_back(
        {first + query.variable, items[query.item], query.rival < 0 ? -1 : items[query.rival]});
  std::ranges::move(part.placements, std::back_inserter(whole.placements));
  for (const SweepPoint& point : part.widths) whole.widths.push_back({items[point.item], point.width});
}

// toulbar2 stores 0 as a finite cost that it derives from the largest others. Unless some entry is as small
// as this one, its sums come out wrong.
void add_guard(Network& network) {
  network.factors.push_back({{static_cast<int>(network.variables.size())},
                             [](std::span<double> table) { table[0] = 1e-300, table[1] = 1; }});
  network.variables.push_back({"guard", 2, {}, "nothing; its tiny entry keeps toulbar2 exact"});
}

// Each variable goes once the last table that holds it is reached.
std::vector<int> order_of_last_use(const Network& network) {
  std::vector<int> last_use(network.variables.size());
  for (int f = 0; f < std::ssize(network.factors); ++f)
    for (const int variable : network.factors[f].scope) last_use[variable] = f;
  std::vector<int> order(last_use.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int variable) { return last_use[variable]; });
  return order;
}

}  // namespace

Group queried_items(const CompileOptions& options) {
  Group items = options.ranks;
  for (const auto& [item, rival] : options.pairs) items.insert(items.end(), {item, rival});
  return items;
}

Compiled compile(const Problem& problem, const CompileOptions& options) {
  for (const Item item : queried_items(options))
    if (item < 0 || item >= problem.model.size()) throw std::invalid_argument("a query names no item");
  for (const auto& [item, rival] : options.pairs)
    if (item == rival) throw std::invalid_argument("a pair query needs two items");

  Compiled whole;
  int peak_width = 0;
  double entries = 0;
  for (Part& part : options.full || options.encoding == Encoding::paper
                        ? std::vector{unsplit(problem, options)}
                        : split(problem, options)) {
    if (options.encoding == Encoding::automatic)
      part.sub.options.max_entries = std::max(options.max_entries - entries, 0.0);
    auto [fragment, encoding] = compile_subproblem(part.sub);
    entries += fragment.entries();
    if (const int width = widest(fragment.compiled.widths); width > peak_width) {
      peak_width = width;
      whole.peak_comparisons.clear();
      for (const auto& [winner, loser] : fragment.compiled.peak_comparisons)
        whole.peak_comparisons.emplace_back(part.items[winner], part.items[loser]);
    }
    append(whole, std::move(fragment.compiled), part.items);
    whole.blocks.push_back({part.items.front(), part.items.back(), encoding, part.items,
                            std::move(part.sub.problem.evidence),
                            static_cast<int>(whole.network.variables.size())});
  }
  add_guard(whole.network);
  for (std::size_t v = 0; v < whole.network.variables.size(); ++v)
    whole.network.variables[v].name += fmt::format("_{}", v);
  whole.sweep_order = order_of_last_use(whole.network);
  return whole;
}

}  // namespace mallownet

#include "mallownet/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "compile/encodings.hpp"
#include "mallownet/error.hpp"
#include "mallownet/treewidth.hpp"
#include "plan/pieces.hpp"
#include "ranking/groups.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

QueriedPiece with_queries(Piece piece, CompileOptions options, const Budget& budget) {
  const auto renumber = [&](Item& item) {
    item = static_cast<Item>(std::ranges::lower_bound(piece.items, item) - piece.items.begin());
  };
  for (Item& item : options.ranks) renumber(item);
  for (auto& [item, rival] : options.pairs) renumber(item), renumber(rival);

  return {std::move(piece), std::move(options), budget};
}

// The published construction stops at the last item that matters, if one q allows that.
Group items_of_unsplit(const Problem& problem, const CompileOptions& options) {
  Item last = problem.model.size() - 1;
  if (!options.full && options.ranks.empty() && problem.model.has_one_theta()) {
    std::vector<bool> named = named_items(problem.evidence);
    for (const Item item : queried_items(options)) named[item] = true;
    while (last > 0 && !named[last]) --last;
  }
  return items_between(0, last);
}

// The queries go into one piece, so that their joint distribution is right too. A rank depends on every item.
std::vector<QueriedPiece> split(const Problem& problem, const CompileOptions& options, const Budget& budget,
                                LayoutRoom& room) {
  const auto hold = [&](std::size_t items) { room = room.holding(items * layout_bytes::piece_item); };
  std::vector<QueriedPiece> pieces;
  if (options.full || options.encoding == Encoding::paper) {
    const Group items = items_of_unsplit(problem, options);
    hold(items.size());
    const PartialOrder evidence(static_cast<int>(items.size()), problem.evidence.chains(),
                                problem.evidence.reports());
    pieces.push_back(
        with_queries({problem.model.restricted_to(items), evidence, {}, items}, options, budget));
    return pieces;
  }
  const int size = problem.model.size();
  PartialOrder rest = problem.evidence;
  if (Group queried = queried_items(options); !queried.empty()) {
    if (!options.ranks.empty()) queried.insert(queried.end(), {0, size - 1});
    const auto sets = independent_items(problem.model, rest, Nesting::allowed, queried);
    const PieceItems& own = *std::ranges::find_if(
        sets, [&](const PieceItems& set) { return std::ranges::binary_search(set.named, queried[0]); });
    std::vector<int> is_other(size, 1);
    for (const Item item : own.named) is_other[item] = 0;
    auto chains = chains_by_part(rest, is_other, 2);
    auto reports = reports_by_part(rest, is_other, 2);
    const Group items = options.ranks.empty() ? own.items : all_items(size);
    hold(items.size());
    pieces.push_back(with_queries({problem.model.restricted_to(items),
                                   order_over(items, std::move(chains[0]), std::move(reports[0])),
                                   {},
                                   items},
                                  options, budget));
    rest = PartialOrder(size, std::move(chains[1]), std::move(reports[1]));
  }
  const CompileOptions plain{
      .encoding = options.encoding, .max_entries = options.max_entries, .names_states = options.names_states};
  for (Piece& piece : split_into_pieces(problem.model, rest, Nesting::allowed, hold, Settled::kept)) {
    if (piece.evidence.says_nothing()) continue;
    if (piece.parent < 0) hold(size);
    pieces.push_back(with_queries(std::move(piece), plain, budget));
  }
  return pieces;
}

std::pair<NetworkBuilder, Encoding> compile_piece(const QueriedPiece& piece) {
  const CompileOptions& options = piece.options;
  if (options.encoding == Encoding::paper) return {compile_as_published(piece), Encoding::paper};
  double entries = 0;
  if (options.encoding == Encoding::selection) {
    if (auto builder = compile_selection(piece, options.max_entries, entries))
      return {std::move(*builder), Encoding::selection};
    throw LimitError(fmt::format("the selection network would have {} table entries; the limit is {}",
                                 entries == HUGE_VAL ? "too many" : "at least " + show_count(entries),
                                 show_count(options.max_entries)),
                     Setting::max_entries, entries, options.max_entries);
  }
  PricedNetwork best;
  try {
    best = compile_insertion(piece);
  } catch (const LimitError&) {  // Dense evidence can be too wide to lay out, and yet have few ideals.
    auto chain = options.encoding == Encoding::automatic
                     ? compile_selection(piece, options.max_entries, entries)
                     : std::nullopt;
    if (!chain) throw;
    return {std::move(*chain), Encoding::selection};
  }
  // A partial ranking gives isolated variables, and a chain cannot be narrower than that.
  const bool has_arcs =
      std::ranges::any_of(best.builder.compiled.widths, [](SweepPoint point) { return point.width > 0; });
  if (options.encoding == Encoding::automatic && (has_arcs || !piece.model.has_one_theta())) {
    auto chain = compile_selection(piece, std::min(options.max_entries, best.cost), entries);
    if (chain && best.improve(std::move(*chain), options.max_entries))
      return {std::move(best.builder), Encoding::selection};
  }
  return {std::move(best.builder), Encoding::insertion};
}

int widest(const std::vector<SweepPoint>& widths) {
  return widths.empty() ? 0 : std::ranges::max(widths, {}, &SweepPoint::width).width;
}

// Placements come only with `full`, which makes a single piece, so they need no renumbering.
void append(Compiled& whole, Compiled piece, const Group& items) {
  Network& network = whole.network;
  const int first = static_cast<int>(network.variables.size());
  std::ranges::move(piece.network.variables, std::back_inserter(network.variables));
  for (Factor& factor : piece.network.factors) {
    for (int& variable : factor.scope) variable += first;
    network.factors.push_back(std::move(factor));
  }
  for (const Observation& seen : piece.network.observations)
    network.observations.push_back({first + seen.variable, seen.state});
  for (const Query& query : piece.queries)
    whole.queries.push_back(
        {first + query.variable, items[query.item], query.rival < 0 ? -1 : items[query.rival]});
  std::ranges::move(piece.placements, std::back_inserter(whole.placements));
  for (const SweepPoint& point : piece.widths) whole.widths.push_back({items[point.item], point.width});
}

// An item's order among its neighbours is decided by the smallest piece that holds it.
class Glossary {
 public:
  Glossary(const ItemNames& names, std::span<const QueriedPiece> pieces)
      : names_(names),
        words_(names.is_numbered() ? std::vector<std::string>() : item_words(names)),
        smallest_(names.size(), names.size()) {
    for (const Piece& piece : pieces)
      for (const Item item : piece.items) smallest_[item] = std::min(smallest_[item], piece.model.size());
  }

  Vocabulary of(const QueriedPiece& piece) const {
    Vocabulary vocabulary{{},
                          piece.items,
                          {},
                          piece.model.is_tied(),
                          piece.options.encoding == Encoding::paper,
                          piece.options.names_states};
    for (const Item item : piece.items) {
      if (smallest_[item] < piece.model.size())
        vocabulary.stand_ins.push_back(static_cast<Item>(vocabulary.items.size()));
      vocabulary.items.push_back({words_.empty() ? names_[item] : words_[item], names_[item]});
    }
    return vocabulary;
  }

 private:
  const ItemNames& names_;
  std::vector<std::string> words_;  // None for numbers, which are words already.
  std::vector<int> smallest_;
};

}  // namespace

std::string_view name_of(Encoding encoding) {
  constexpr std::array names{"auto", "insertion", "selection", "paper"};
  return names.at(static_cast<std::size_t>(encoding));
}

Group queried_items(const CompileOptions& options) {
  Group items = options.ranks;
  for (const auto& [item, rival] : options.pairs) items.insert(items.end(), {item, rival});
  return items;
}

Compiled compile(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  if (problem.evidence.size() != problem.model.size())
    throw std::invalid_argument("model and evidence differ in their items");
  for (const Item item : queried_items(options))
    if (item < 0 || item >= problem.model.size()) throw std::invalid_argument("a query names no item");
  for (const auto& [item, rival] : options.pairs)
    if (item == rival) throw std::invalid_argument("a pair query needs two items");
  if (problem.model.noise() == 0 && !problem.evidence.reports().empty())
    return compile({problem.model, problem.evidence.made_certain()}, options, resources);
  if (problem.model.clusters().size() == 1)
    return compile({problem.model.clusters()[0].model, problem.evidence}, options, resources);
  if (problem.model.is_mixture()) return compile_mixture(problem, options, resources);

  Compiled whole;
  int peak_width = 0;
  double entries = 0;
  const Budget budget(resources);
  LayoutRoom room =
      LayoutRoom{resources.memory_bytes}.holding(problem.model.size() * layout_bytes::model_item);
  std::vector<QueriedPiece> pieces = split({problem.model.tied(), problem.evidence}, options, budget, room);
  const Glossary glossary(problem.names(), pieces);
  for (QueriedPiece& piece : pieces) {
    if (options.encoding == Encoding::automatic)
      piece.options.max_entries = std::max(options.max_entries - entries, 0.0);
    piece.room = room;
    auto [builder, encoding] = compile_piece(piece);
    room = room.holding(builder.bytes(options.names_states));
    entries += builder.entries();
    if (const int width = widest(builder.compiled.widths); width > peak_width) {
      peak_width = width;
      whole.peak_comparisons.clear();
      for (const auto& [winner, loser] : builder.compiled.peak_comparisons)
        whole.peak_comparisons.emplace_back(piece.items[winner], piece.items[loser]);
    }
    append(whole, std::move(builder).finish(glossary.of(piece)), piece.items);
    whole.pieces.push_back({piece.items.front(), piece.items.back(), encoding, piece.items,
                            std::move(piece.evidence), static_cast<int>(whole.network.variables.size())});
    budget.advance(1.0 / pieces.size());
  }
  tell_apart(whole.network.variables);
  whole.encoding = options.encoding;
  whole.sweep_order = order_of_last_use(whole.network);
  return whole;
}

}  // namespace mallownet

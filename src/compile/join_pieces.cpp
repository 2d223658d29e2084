#include "compile/join_pieces.hpp"

#include <algorithm>
#include <cassert>

#include "compile/encodings.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// A problem that is not split still stops at the last item that matters, if one q allows that.
Group items_of_unsplit(const Problem& problem, const CompileOptions& options) {
  Item last = problem.model.size() - 1;
  if (!options.full && ranked_items(options).empty() && problem.model.has_one_theta()) {
    Group named = items_named_by(problem.evidence);
    append(named, queried_items(options));
    last = named.empty() ? 0 : std::ranges::max(named);
  }
  return items_between(0, last);
}

// The queries go into one piece, so that their joint distribution is right too, and that piece comes last. A
// rank depends on every item.
std::vector<QueriedPiece> split(const Problem& problem, const CompileOptions& options, const Budget& budget,
                                LayoutRoom& room) {
  const auto hold = [&](std::size_t items) { room = room.holding(items * layout_bytes::piece_item); };
  const auto with_queries = [&](const Group& items, std::vector<Chain> chains, std::vector<Report> reports) {
    hold(items.size());
    std::vector<Item> new_item(problem.model.size());
    for (Item own = 0; const Item item : items) new_item[item] = own++;
    return QueriedPiece{{problem.model.restricted_to(items),
                         order_over(items, std::move(chains), std::move(reports)),
                         {},
                         items},
                        relabelled(options, new_item),
                        budget};
  };
  std::vector<QueriedPiece> pieces;
  if (options.full || !row_of(options.encoding).splits) {
    pieces.push_back(with_queries(items_of_unsplit(problem, options), problem.evidence.chains(),
                                  problem.evidence.reports()));
    return pieces;
  }
  const int size = problem.model.size();
  PartialOrder rest = problem.evidence;
  std::optional<QueriedPiece> queried_piece;
  if (Group queried = queried_items(options); !queried.empty()) {
    const bool has_ranks = !ranked_items(options).empty();
    if (has_ranks) queried.insert(queried.end(), {0, size - 1});
    const auto sets = independent_items(problem.model, rest, Nesting::allowed, queried);
    const PieceItems& own = *std::ranges::find_if(
        sets, [&](const PieceItems& set) { return std::ranges::binary_search(set.named, queried[0]); });
    std::vector<int> is_other(size, 1);
    for (const Item item : own.named) is_other[item] = 0;
    auto chains = chains_by_part(rest, is_other, 2);
    auto reports = reports_by_part(rest, is_other, 2);
    queried_piece.emplace(
        with_queries(has_ranks ? all_items(size) : own.items, std::move(chains[0]), std::move(reports[0])));
    rest = PartialOrder(size, std::move(chains[1]), std::move(reports[1]));
  }
  const CompileOptions plain{
      .encoding = options.encoding, .max_entries = options.max_entries, .names_states = options.names_states};
  for (Piece& piece : split_into_pieces(problem.model, rest, Nesting::allowed, hold, Settled::kept)) {
    if (piece.evidence.says_nothing()) continue;
    if (piece.parent < 0) hold(size);
    pieces.push_back({std::move(piece), plain, budget});
  }
  if (queried_piece) pieces.push_back(*std::move(queried_piece));
  return pieces;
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
                          row_of(piece.options.encoding).has_symbols,
                          piece.options.names_states};
    for (const Item item : piece.items) {
      if (smallest_[item] < piece.model.size()) vocabulary.stand_ins.push_back(int_size(vocabulary.items));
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

void NetworkJoiner::add(Compiled part, std::span<const Item> items) {
  Network& network = whole.network;
  assert(part.network.factors.size() == part.network.variables.size());
  const int first = int_size(network.variables);
  std::ranges::move(part.network.variables, std::back_inserter(network.variables));
  for (Factor& factor : part.network.factors) {
    for (int& variable : factor.scope) variable += first;
    network.factors.push_back(std::move(factor));
  }
  for (const auto& [variable, state] : part.network.observations)
    network.observations.push_back({first + variable, state});
  for (const auto questions : both_questions)
    for (const auto& [variable, item, rival, top] : part.*questions)
      (whole.*questions).push_back({first + variable, items[item], rival < 0 ? -1 : items[rival], top});
  for (Placement& placement : part.placements) {
    for (Reading& reading : placement.readings) reading.variable += reading.variable < 0 ? 0 : first;
    whole.placements.push_back(std::move(placement));
  }
  for (PieceSummary& piece : part.pieces) whole.pieces.emplace_back(std::move(piece)).end_variable += first;
  for (const auto& [item, width] : part.widths) whole.widths.push_back({items[item], width});
  if (widest(part.widths) <= peak_width_) return;
  peak_width_ = widest(part.widths);
  whole.peak_comparisons.clear();
  for (const auto& [winner, loser] : part.peak_comparisons)
    whole.peak_comparisons.emplace_back(items[winner], items[loser]);
}

Fill constant_table(std::vector<double> entries) {
  return
      [entries = std::move(entries)](std::span<double> table) { std::ranges::copy(entries, table.begin()); };
}

int add_variable(Network& network, Variable variable, std::vector<int> parents, Fill fill) {
  parents.push_back(int_size(network.variables));
  network.variables.push_back(std::move(variable));
  return network.factors.emplace_back(Factor{std::move(parents), std::move(fill)}).scope.back();
}

Compiled compile_pieces(const Problem& problem, const CompileOptions& options, const Resources& resources) {
  assert(!problem.model.is_mixture());
  NetworkJoiner joiner;
  double entries = 0;
  const Budget budget(resources);
  LayoutRoom room =
      LayoutRoom{resources.memory_bytes}.holding(problem.model.size() * layout_bytes::model_item);
  std::vector<QueriedPiece> pieces = split({problem.model.tied(), problem.evidence}, options, budget, room);
  assert(!options.full || pieces.size() == 1);  // Placements are in the piece's own item numbers.
  const Glossary glossary(problem.names(), pieces);
  for (QueriedPiece& piece : pieces) {
    if (options.encoding == Encoding::automatic)
      piece.options.max_entries = std::max(options.max_entries - entries, 0.0);
    piece.room = room;
    PieceNetwork found =
        row_of(options.encoding)
            .lay_out(piece, options.kind == NetworkKind::open ? options.max_open_cost - entries : HUGE_VAL);
    room = room.holding(found.builder.bytes());
    entries += found.builder.entries();
    Compiled part = std::move(found.builder).finish(glossary.of(piece));
    part.pieces.push_back({piece.items.front(), piece.items.back(), found.encoding, piece.items,
                           std::move(piece.evidence), int_size(part.network.variables)});
    joiner.add(std::move(part), piece.items);
    budget.advance(1.0 / pieces.size());
  }
  return std::move(joiner.whole);
}

}  // namespace mallownet

#include "compile/encodings.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include "mallownet/error.hpp"
#include "network/elimination.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

LayOut lay_out_cheapest;

// Under `automatic`, the encodings that compete are tried in this order.
constexpr std::array encoding_table{
    EncodingRow{Encoding::automatic, "auto", lay_out_cheapest},
    EncodingRow{Encoding::insertion, "insertion", lay_out_insertion, /*competes=*/true},
    EncodingRow{Encoding::selection, "selection", lay_out_selection, /*competes=*/true},
    EncodingRow{Encoding::paper, "paper", lay_out_as_published, /*competes=*/false, /*splits=*/false,
                /*has_symbols=*/true},
};

constexpr auto listed_encodings = [] {
  std::array<Encoding, encoding_table.size()> encodings{};
  std::ranges::transform(encoding_table, encodings.begin(), &EncodingRow::encoding);
  return encodings;
}();

// Under one theta, a sweep that tracks no position gives isolated variables, and nothing is narrower.
bool is_unbeatable(const PieceNetwork& network, const Model& model) {
  return network.encoding == Encoding::insertion && model.has_one_theta() &&
         widest(network.builder.compiled.widths) == 0;
}

// If one encoding refuses, the others are still tried. Dense evidence can be too wide for insertion, and yet
// have few ideals.
PieceNetwork lay_out_cheapest(const QueriedPiece& piece, double cost_to_beat) {
  std::optional<PieceNetwork> best;
  std::exception_ptr first_refusal;
  for (const EncodingRow& row : encoding_table) {
    if (!row.competes || (best && is_unbeatable(*best, piece.model))) continue;
    try {
      keep_better(best, row.lay_out(piece, best ? best->cost() : cost_to_beat), piece.options.max_entries);
    } catch (const LimitError&) {
      if (!first_refusal) first_refusal = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(first_refusal);
  return *std::move(best);
}

}  // namespace

constinit const std::span<const Encoding> all_encodings = listed_encodings;

const EncodingRow& row_of(Encoding encoding) { return encoding_table.at(index_in(all_encodings, encoding)); }

std::string_view name_of(Encoding encoding) { return row_of(encoding).name; }

void require_cost(double cost, double limit) {
  if (cost > limit) throw LimitError("the network would have too many table entries and junction-tree cells");
}

double PieceNetwork::cost(double give_up_above) {
  if (!known_cost) {
    const double entries = builder.entries();
    const double cells =
        min_fill_cells(builder.compiled.network, std::min(give_up_above - entries, hopeless_cells));
    known_cost = entries + std::min(cells, hopeless_cells);
  }
  return *known_cost;
}

void keep_better(std::optional<PieceNetwork>& best, PieceNetwork other, double max_entries) {
  const auto is_better = [&] {
    const double entries = other.builder.entries();
    if (std::max(entries, best->builder.entries()) > max_entries) return entries < best->builder.entries();
    return entries < best->cost() && other.cost(best->cost()) < best->cost();
  };
  if (!best || is_better()) best = std::move(other);
}

Group ranked_items(const CompileOptions& options) {
  Group items = options.ranks;
  for (const auto& [item, top] : options.tops)
    if (!contains(items, item)) items.push_back(item);
  return items;
}

Group queried_items(const CompileOptions& options) {
  Group items = ranked_items(options);
  for (const auto& [item, rival] : options.pairs) items.insert(items.end(), {item, rival});
  return items;
}

CompileOptions relabelled(CompileOptions options, std::span<const Item> new_item) {
  options.ranks = looked_up(new_item, options.ranks);
  for (auto& [item, rival] : options.pairs) item = new_item[item], rival = new_item[rival];
  for (auto& [item, top] : options.tops) item = new_item[item];
  return options;
}

}  // namespace mallownet

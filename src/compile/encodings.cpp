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

// One refusal is not final: dense evidence can be too wide for insertion, and yet have few ideals.
PieceNetwork lay_out_cheapest(const QueriedPiece& piece, double cost_to_beat) {
  std::optional<PieceNetwork> best;
  std::exception_ptr first_refusal;
  for (const EncodingRow& row : encoding_table) {
    if (!row.competes || (best && is_unbeatable(*best, piece.model))) continue;
    try {
      if (best)
        best->improve(row.lay_out(piece, best->cost()), piece.options.max_entries);
      else
        best = row.lay_out(piece, cost_to_beat);
    } catch (const LimitError&) {
      if (!first_refusal) first_refusal = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(first_refusal);
  return *std::move(best);
}

// Past `give_up_above`, the result is only known to be past it.
double cost_for_solver(const NetworkBuilder& builder, double give_up_above) {
  const double cells =
      min_fill_cells(builder.compiled.network, std::min(give_up_above - builder.entries(), hopeless_cells));
  return builder.entries() + std::min(cells, hopeless_cells);
}

}  // namespace

constinit const std::span<const Encoding> all_encodings = listed_encodings;

const EncodingRow& row_of(Encoding encoding) { return encoding_table.at(index_in(all_encodings, encoding)); }

std::string_view name_of(Encoding encoding) { return row_of(encoding).name; }

void require_cost(double cost, double limit) {
  if (cost > limit) throw LimitError("the network would have too many table entries and junction-tree cells");
}

double PieceNetwork::cost() {
  if (!known_cost) known_cost = cost_for_solver(builder, HUGE_VAL);
  return *known_cost;
}

void PieceNetwork::improve(PieceNetwork other, double max_entries) {
  const double entries = other.builder.entries();
  if (std::max(entries, builder.entries()) > max_entries) {
    if (entries < builder.entries()) *this = std::move(other);
  } else if (entries < cost()) {
    other.known_cost = cost_for_solver(other.builder, cost());
    if (other.cost() < cost()) *this = std::move(other);
  }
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

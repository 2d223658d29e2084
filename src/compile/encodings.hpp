#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "compile/network_builder.hpp"
#include "plan/pieces.hpp"

// An encoding turns one independent piece into a network. A new one is a file that defines a LayOut function,
// a value of Encoding, and a row of the table in encodings.cpp.
namespace mallownet {

/// What one network is laid out for: an independent piece, and the queries on it in its own item numbers.
struct QueriedPiece : Piece {
  CompileOptions options;
  const Budget& budget;
  LayoutRoom room{};
};

/// No solver works through more cells than this, so past it only a network's size counts.
constexpr double hopeless_cells = 1e11;

/// One piece's network, before any table is filled or any variable named.
struct PieceNetwork {
  NetworkBuilder builder;
  Encoding encoding;
  std::optional<double> known_cost{};

  /// What it would cost an outside solver: its entries and the cells of its junction tree. Finding that is
  /// slow, so it waits until there is a rival. A result past `give_up_above` says only that the cost is past
  /// it.
  double cost(double give_up_above = HUGE_VAL);
};

/// Keeps the better network in `best`: one that is within `max_entries` first, and then the cheaper.
void keep_better(std::optional<PieceNetwork>& best, PieceNetwork other, double max_entries);

/// Lays a piece out, with the queries as its last variables, or throws LimitError. It may also throw as soon
/// as it knows that its network would cost more than `cost_to_beat`.
using LayOut = PieceNetwork(const QueriedPiece& piece, double cost_to_beat);

/// Throws LimitError if the cost is past the limit.
void require_cost(double cost, double limit);

LayOut lay_out_insertion;
LayOut lay_out_selection;
LayOut lay_out_as_published;

struct EncodingRow {
  Encoding encoding;
  std::string_view name;
  LayOut* lay_out;
  bool competes = false;     ///< Encoding::automatic tries it.
  bool splits = true;        ///< It gets the problem's independent pieces, and not the whole.
  bool has_symbols = false;  ///< Its variables also go by the paper's symbols, such as X_1^3.
};

const EncodingRow& row_of(Encoding encoding);

/// The most positions that a sweep tracks at once.
inline int widest(std::span<const SweepPoint> widths) {
  return widths.empty() ? 0 : std::ranges::max(widths, {}, &SweepPoint::width).width;
}

/// The items whose final rank some query needs.
Group ranked_items(const CompileOptions& options);
/// The items that the queries name.
Group queried_items(const CompileOptions& options);

/// The same queries, with item i as new_item[i].
CompileOptions relabelled(CompileOptions options, std::span<const Item> new_item);

}  // namespace mallownet

#pragma once

#include <functional>
#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/partial_order.hpp"
#include "ranking/reports.hpp"

namespace mallownet {

// Adjacent nodes that are tied may be regrouped at will. A closed interval is one that some regrouping
// makes a subtree; under Mallows, that is every interval. The order within a closed interval follows the
// model restricted to it, and is independent of all else, which sees its items as interchangeable.

struct Interval {
  Item first;
  Item last;
};

/// The smallest closed interval around `inner`.
Interval closed_around(const Model& model, Interval inner);

/// Named items whose evidence is independent of the rest.
struct PieceItems {
  Group named;
  Group items;  ///< These include the free items that matter. A piece nested inside counts as free.
};

enum class Nesting { allowed, forbidden };

/// Each piece comes before those nested in it. The items `together` count as named, and share a piece.
std::vector<PieceItems> independent_items(const Model& model, const PartialOrder& order, Nesting nesting,
                                          const Group& together = {});

/// A subset of the items, numbered from 0, whose order is independent of that of the other pieces.
/// P(evidence) is the product over the pieces. A posterior ranking is the first piece's, with the items of
/// each later piece put into that piece's order.
struct Piece {
  Model model;            ///< Without names.
  PartialOrder evidence;  ///< Its reports are the open ones (reports.hpp), and a closed form has none.
  Chain grades{};         ///< The evidence as a partial ranking; empty if it takes a sweep.
  Group items{};          ///< Their numbers in the whole problem.
  Group in_parent{};      ///< Their numbers in the parent piece.
  int parent = -1;
  /// In the first piece: all the problem's reports, and those that are known to be wrong. Their probability
  /// is one more factor of P(evidence).
  ReportCounts settled{};

  bool needs_sweep() const { return grades.empty(); }
};

/// What becomes of reports that cancel out, or that the grades settle. A network shows every report, so it
/// keeps them in the piece that parts their items.
enum class Settled { counted, kept };

/// Splits in series, into grades, and in parallel, into independent sets, for as long as either applies. The
/// first piece holds every item. Parents have a closed form, and come before their children.
/// Without noise, reports that are not kept become chains. `announce` is told the size of each later piece
/// before it takes any memory.
std::vector<Piece> split_into_pieces(const Model& model, const PartialOrder& evidence, Nesting nesting,
                                     const std::function<void(int)>& announce = {},
                                     Settled settled = Settled::counted);

}  // namespace mallownet

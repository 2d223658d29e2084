#pragma once

#include <span>
#include <utility>
#include <vector>

#include "mallownet/network.hpp"
#include "mallownet/problem.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// Each has a row in the table of src/compile/encodings.cpp.
enum class Encoding { automatic, insertion, selection, paper };

/// The encodings in the order of that table, with `automatic` first.
extern const std::span<const Encoding> all_encodings;

std::string_view name_of(Encoding encoding);

struct CompileOptions {
  Encoding encoding = Encoding::automatic;
  std::vector<Item> ranks{};                   ///< Adds a variable for each item's final rank.
  std::vector<std::pair<Item, Item>> pairs{};  ///< Adds a variable for each comparison.
  bool full = false;  ///< Assignments of positive probability map one-to-one to rankings.
  /// `automatic` prefers encodings with at most this many table entries. `selection` throws LimitError past
  /// it, since it must list its states. The others return at any size: no table is filled yet.
  double max_entries = 5e8;
  /// Otherwise positions, counts and sets are states without names. Those can take most of a layout's memory.
  bool names_states = true;
};

/// State r of a rank query is rank r, counted from 0. State 0 of a pair query is "item beats rival". The
/// network of a mixture has one more query, without an item, whose state k is cluster k.
struct Query {
  int variable;
  Item item = -1;
  Item rival = -1;  ///< -1 in a rank query.

  bool is_membership() const { return item < 0; }
};

/// The number offset + state, or just offset where variable is -1.
struct Reading {
  int variable = -1;
  int offset = 0;
};

/// One instruction for turning an assignment of a full network into a ranking, on a stack of lists.
struct Placement {
  enum class Kind {
    open,        ///< Pushes an empty list.
    insert,      ///< Puts `item` into the top list at index readings[0].
    interleave,  ///< Merges the top two lists: readings[t] of the first t + 1 items come from the left one.
    select,      ///< Appends to the top list the item of sets[readings[0]] that it lacks.
    /// The steps up to the next of this kind count only if readings[0] is 0. They number the items as a
    /// cluster does, whose reference order is sets[0].
    cluster,
  };
  Kind kind;
  Item item = -1;
  std::vector<Reading> readings{};
  std::vector<std::vector<Item>> sets{};
};

/// A part of the evidence that is independent of the rest.
struct PieceSummary {
  Item first;
  Item last;
  Encoding encoding;
  std::vector<Item> items{};
  PartialOrder evidence{};  ///< Over `items`, counted from 0.
  int end_variable = 0;     ///< Its variables run from the end of the piece before up to this one.
  int cluster = 0;          ///< Of a mixture. Items are then numbered as in that cluster.
};

/// The positions that are tracked once `item` is inserted.
struct SweepPoint {
  Item item;
  int width;
};

struct Compiled {
  /// Bayesian, and P(observations) = P(evidence). Each observed state is its variable's first. An outside
  /// solver needs what for_outside_solvers adds.
  Network network;
  std::vector<Query> queries;
  std::vector<Placement> placements;  ///< Empty unless `full`.
  std::vector<PieceSummary> pieces;
  std::vector<int> sweep_order;    ///< Every variable, in the plan's own elimination order.
  std::vector<SweepPoint> widths;  ///< Along the insertion sweeps.
  std::vector<std::pair<Item, Item>> peak_comparisons;  ///< (winner, loser), open at the widest point.
  Encoding encoding = Encoding::automatic;              ///< The one that was asked for.
};

/// Lays the network out, and fills no table. Throws LimitError if that takes more memory than `resources`.
Compiled compile(const Problem& problem, const CompileOptions& options = {}, const Resources& resources = {});

/// The ranking that an assignment of a full network stands for. Throws InputError if there is none.
Ranking replay(std::span<const Placement> placements, std::span<const int> assignment);

}  // namespace mallownet

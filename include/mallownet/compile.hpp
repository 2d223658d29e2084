#pragma once

#include <cmath>
#include <optional>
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

enum class NetworkKind {
  /// The hidden variables are the model's prior, and each stated comparison is one observed variable. Any of
  /// them can be left out or reversed.
  open,
  /// A smaller network, whose observations are parts of one whole. Each query has one more state, which takes
  /// the probability that breaks the evidence.
  sealed,
};

inline std::string_view name_of(NetworkKind kind) { return kind == NetworkKind::open ? "open" : "sealed"; }

struct CompileOptions {
  Encoding encoding = Encoding::automatic;
  std::vector<Item> ranks{};                   ///< Adds a variable for each item's final rank.
  std::vector<std::pair<Item, Item>> pairs{};  ///< Adds a variable for each comparison.
  bool full = false;  ///< Assignments of positive probability map one-to-one to rankings.
  /// `automatic` prefers encodings with at most this many table entries. `selection` throws LimitError past
  /// it, since it must list its states. The others return at any size: no table is filled yet.
  double max_entries = 5e8;
  /// Otherwise the sets of a selection network are only numbered, which is quicker.
  bool names_states = true;
  std::vector<std::pair<Item, int>> tops{};  ///< Adds a variable for whether the item is among the first k.
  /// By default `compile` gives a sealed network, or under Encoding::paper the published one, which is
  /// neither. export_problem and network_of prefer an open one.
  std::optional<NetworkKind> kind{};
  /// An open network is refused past so many table entries and junction-tree cells, and quickly.
  double max_open_cost = HUGE_VAL;

  bool has_queries() const { return !ranks.empty() || !pairs.empty() || !tops.empty(); }
};

/// State r of a rank query is rank r, counted from 0. A query with a rival or a top has the states yes and
/// no. The network of a mixture has one more query, without an item, whose state k is cluster k.
struct Query {
  int variable;
  Item item = -1;
  Item rival = -1;  ///< Asks whether the item beats this one.
  int top = 0;      ///< Asks whether the item is among so many first.

  bool is_membership() const { return item < 0; }
  bool is_yes_or_no() const { return rival >= 0 || top > 0; }
  bool asks_the_same(const Query& other) const {
    return item == other.item && rival == other.rival && top == other.top;
  }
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
  std::optional<NetworkKind> kind{};
  std::vector<Query> comparisons{};  ///< In an open network, what each observed variable says.
};

/// Lays the network out, and fills no table. Throws LimitError if that takes more memory than `resources`.
Compiled compile(const Problem& problem, const CompileOptions& options = {}, const Resources& resources = {});

/// The ranking that an assignment of a full network stands for. Throws InputError if there is none.
Ranking replay(std::span<const Placement> placements, std::span<const int> assignment);

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "mallownet/model.hpp"
#include "mallownet/resources.hpp"
#include "plan/pieces.hpp"
#include "ranking/relations.hpp"

// The insertion sweep builds a ranking by adding items to a list, and tracks only the positions that items
// still to come are compared with. A plan says in which order, and what is tracked. It names the model's
// nodes and holds no weight. The compiler turns it into tables; the direct sweep evaluates it.
namespace mallownet {

/// The end of the list that new items belong to in the reference. Each item that they pass costs a factor q.
enum class Side : char { left, right };

/// Where a new item is known to land, relative to a tracked position.
enum class Landing : char { before, after, unknown };

/// A tracked position, counted from 0: the worst or the best among some items of the list.
struct Bound {
  std::vector<int> sources{};  ///< These index the bounds that the step starts from.
  bool takes_item = false;     ///< Whether the step's new item counts too.
  bool worst = true;
  Item item = -1;  ///< If it is the position of a single item.
  int member_count = 1;
  Group members{};  ///< The first few of several, if the options ask.
  int low = 0;
  int high = 0;
  std::uint32_t precedes = 0;  ///< A mask of the step's other bounds that are known to lie after it.

  /// Where it lies after the step, if the new item lies at `item_at` and old bound b at source_at(b).
  template <class SourceAt>
  int position(int item_at, const SourceAt& source_at) const {
    int at = takes_item ? item_at : source_at(sources[0]);
    for (const int source : sources)
      at = worst ? std::max<int>(at, source_at(source)) : std::min<int>(at, source_at(source));
    return at;
  }
};

/// A report that a step settles, between two of the bounds that it starts from, or one and its new item.
struct SettledReport {
  static constexpr int new_item = -1;

  int winner;
  int loser;
  int count;
};

struct Step {
  enum class Kind : char {
    insert,  ///< Adds the item `first`.
    run,     ///< Adds `count` free items, which form a closed interval.
    merge,   ///< Interleaves another branch's list. Its bounds are numbered after this branch's.
  };
  Kind kind;
  Side side;
  int node;  ///< The node of the model whose q applies.
  Item first;
  int count;
  int branch = -1;

  int size = 0;  ///< The list has so many items before the step.
  std::vector<Bound> bounds{};
  std::vector<SettledReport> reports{};  ///< Until then, each of their items has a bound of its own.

  Group early{};             ///< The items that are in ahead of their turn after the step. Each has a bound.
  std::vector<int> ahead{};  ///< The bounds on early items that lie beyond the step's own in the reference.

  // Insert: the item takes a slot in lowest..highest, after and before the given bounds.
  int lowest = 0;
  int highest = 0;
  std::vector<int> after{};
  std::vector<int> before{};
  std::vector<Landing> landing{};

  // Merge: the first bound of each pair must end up before the second. With t + 1 items taken, those from
  // the left list number between the two values of corridor[t].
  std::vector<std::pair<int, int>> checks{};
  std::vector<std::pair<int, int>> corridor{};

  Interval items() const { return {first, first + count - 1}; }
  /// The items of the list after the step, in a plan without early items.
  Interval list() const {
    return side == Side::right ? Interval{first - size, items().last} : Interval{first, items().last + size};
  }
};

using Branch = std::vector<Step>;

/// Each branch starts from an empty list, and is merged into a later one. The last holds every item.
using Plan = std::vector<Branch>;

struct PlanOptions {
  bool runs = true;     ///< Otherwise free items are inserted one at a time.
  bool reduced = true;  ///< Otherwise as published: left to right, every position possible, nothing implied.
  std::vector<Item> ranks{};                   ///< Tracked to the end.
  std::vector<std::pair<Item, Item>> pairs{};  ///< Tracked until both are in one list.
  std::size_t members_listed = 0;              ///< Each bound lists so many members, for its name.
  Group singles{};                             ///< Ascending. No run takes these, even if they are free.
  /// The order of the steps is not improved past this cost, and the schedule's cost is then a lower bound.
  double hopeless_cost = HUGE_VAL;
};

/// An estimate of what a list must track, if it holds a given interval of items.
struct Frontier {
  int width = 0;
  double tuples = 1;     ///< The product of the positions' ranges.
  double orderings = 1;  ///< Roughly the factor by which their known order cuts that down.
};

/// The cost of arriving at a frontier in a list of `size` items, or of adding a free item to it.
using StepCost = std::function<double(const Frontier&, int size, bool is_free)>;

struct Schedule {
  Plan plan;        ///< Its bounds are still empty.
  double cost = 0;  ///< It covers only the regions in which there was a choice.
};

/// Finds the order of the steps that has the least total cost.
Schedule schedule(const Model& model, const Relations& relations, const PlanOptions& options,
                  const StepCost& cost);

/// Searches for about so many `seconds` for a cheaper schedule, in which some items go in ahead of their
/// turn. The model's nodes are all tied, and the relations have no grades. Only the direct sweep can follow
/// it.
Schedule with_early_items(Schedule plain, const Relations& relations, double seconds);

enum class Tracking {
  each_item,  ///< Every item has its own position.
  by_past,    ///< Items that must beat the same items to come share a bound, and likewise for losing.
  by_future,  ///< Each item to come has one bound to follow and one to precede. Not for plans that merge.
};

/// A lower bound on the number of positions that `each_item` would track, summed over the plan's steps. It is
/// far quicker to find than the number itself.
double least_item_bounds(const Plan& plan, const Relations& relations);

/// Works out what each step of a scheduled plan tracks. Before each step it tells `progress` how many bounds
/// there are so far.
Plan with_bounds(Plan plan, const Relations& relations, const PlanOptions& options, Tracking tracking,
                 const std::function<void(std::size_t)>& progress = {});

}  // namespace mallownet

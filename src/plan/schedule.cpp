#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "numeric/random.hpp"
#include "plan/plan.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

// Adjacent nodes that are tied form a region, whose children are its units. Interleaving them gives the
// same distribution however they are grouped, so the list may start at any unit and grow at either end.
namespace mallownet {
namespace {

constexpr int widest_ordered = 24;  // Wider frontiers are hopeless, whatever their order.

std::uint64_t hash_of(int item) { return Random(item).bits(); }

/// Estimates the frontier of every interval between two cuts, without planning it. Sets of items are
/// compared by hash, which can cost time but never change an answer.
class FrontierEstimator {
 public:
  /// Stretch p holds the items from cuts[p] up to cuts[p + 1].
  FrontierEstimator(const Relations& relations, const PlanOptions& options, std::span<const Item> cuts)
      : relations_(relations), options_(options), prefixes_((cuts.size() + 1) * relations.linked.size()) {
    const int linked = int_size(relations.linked);
    for (const Item cut : cuts) linked_before_.push_back(count_less(relations.linked, cut));
    linked_before_.push_back(linked);  // One more cut, for the totals.

    for (int cut = 0, other = 0; cut < std::ssize(linked_before_); ++cut) {
      Prefix* row = prefixes_.data() + cut * linked;
      if (cut > 0) std::copy(row - linked, row, row);
      for (; other < linked_before_[cut]; ++other) {
        for (const int item : relations.rivals[other]) ++row[item].rivals;
        for (const int way : {0, 1}) {
          const Reach& reach = way == 0 ? relations.losers[other] : relations.winners[other];
          for_each_bit(reach.direct, [&, hash = hash_of(other)](int item) { row[item].direct[way] += hash; });
          for_each_bit(reach.all, [&](int item) { ++row[item].comparable; });
        }
      }
    }
  }

  /// Estimates the frontier of the stretches first..last, in a list of `size` items.
  Frontier at(int first, int last, int size) {
    const auto [entry, is_new] = shapes_.try_emplace({linked_before_[first], linked_before_[last + 1]});
    Shape& shape = entry->second;
    if (is_new) {
      shape = shape_of(first, last, Tracking::by_past);
      if (Shape other = shape_of(first, last, Tracking::by_future); other.fixed.size() < shape.fixed.size())
        shape = std::move(other);
    }
    Frontier frontier{int_size(shape.fixed), 1, shape.orderings};
    for (const int fixed : shape.fixed)
      frontier.tuples = std::min(frontier.tuples * std::max(size - fixed, 1), 1e200);
    return frontier;
  }

 private:
  struct Prefix {  // Sums over the items before a cut, of how one item is related to them.
    std::uint64_t direct[2];
    int comparable;
    int rivals;
  };
  struct Shape {
    std::vector<int> fixed;  // For each position, how many items it is known not to pass.
    double orderings = 1;
  };
  struct Claim {          // A reason to track the worst or the best position among some items.
    std::uint64_t group;  // Claims of one group can share a tracked position.
    std::uint64_t members;
    int item;
  };

  const Prefix& prefix(int item, int cut) const { return prefixes_[cut * relations_.linked.size() + item]; }
  Shape shape_of(int first, int last, Tracking tracking) {
    const int total = int_size(linked_before_) - 1;
    const int begin = linked_before_[first];
    const int end = linked_before_[last + 1];
    const auto inside = [&](int item, int way) {
      return prefix(item, last + 1).direct[way] - prefix(item, first).direct[way];
    };
    claims_.clear();
    for (const int way : {0, 1}) {
      const auto claim_limits = [&](int from, int to) {
        for (int item = from; item < to; ++item)
          if (const auto members = inside(item, way)) claims_.push_back({members, members, item});
      };
      if (tracking == Tracking::by_future) {
        claim_limits(0, begin);
        claim_limits(end, linked_before_.back());
        continue;
      }
      for (int item = begin; item < end; ++item)
        if (const auto outside = prefix(item, total).direct[way] - inside(item, way))
          claims_.push_back({outside + way, hash_of(item), item});
    }

    const auto is_inside = [&](Item item) {
      return relations_.index[item] >= begin && relations_.index[item] < end;
    };
    const auto watch = [&](Item item) {
      const int index = relations_.index[item];
      if (is_inside(item)) claims_.push_back({hash_of(index), hash_of(index), index});
    };
    for (int item = begin; item < end; ++item)
      if (prefix(item, last + 1).rivals - prefix(item, first).rivals < prefix(item, total).rivals)
        watch(relations_.linked[item]);
    for (const Item item : options_.ranks) watch(item);
    for (const auto& [a, b] : options_.pairs)
      if (is_inside(a) != is_inside(b)) watch(a), watch(b);

    if (tracking == Tracking::by_past) {
      std::ranges::sort(claims_, {}, &Claim::group);
      for (std::size_t c = claims_.size(); c-- > 1;)
        if (claims_[c].group == claims_[c - 1].group && claims_[c].item != claims_[c - 1].item)
          claims_[c - 1].members += std::exchange(claims_[c].members, 0);
      std::erase_if(claims_, [](const Claim& claim) { return claim.members == 0; });
    }
    std::ranges::sort(claims_, {}, [](const Claim& claim) { return std::pair(claim.members, claim.item); });
    const auto same_members = [](const Claim& a, const Claim& b) { return a.members == b.members; };
    claims_.erase(std::unique(claims_.begin(), claims_.end(), same_members), claims_.end());

    Shape shape;
    shape.fixed.reserve(claims_.size());
    for (auto claim = claims_.begin(); claim != claims_.end(); ++claim) {
      const int comparable = prefix(claim->item, last + 1).comparable - prefix(claim->item, first).comparable;
      shape.fixed.push_back(tracking == Tracking::by_past ? comparable : 0);
      if (claims_.size() > widest_ordered) continue;
      shape.orderings *= 1 + std::count_if(claims_.begin(), claim, [&](const Claim& earlier) {
                           return relations_.comparable(earlier.item, claim->item);
                         });
    }
    return shape;
  }

  const Relations& relations_;
  const PlanOptions& options_;
  std::vector<int> linked_before_;  // By cut.
  std::vector<Prefix> prefixes_;
  std::vector<Claim> claims_;
  std::map<std::pair<int, int>, Shape> shapes_;
};

// Consecutive items that one step adds.
struct Unit {
  Step::Kind kind;
  Item first;
  int count;
  int branch = -1;
};

struct Growth {  // The cheapest way found to an interval of stretches.
  double cost = 0;
  Side last_added = Side::right;
};

class Scheduler {
 public:
  Scheduler(const Model& model, const Relations& relations, const PlanOptions& options, const StepCost& cost)
      : model_(model), relations_(relations), options_(options), cost_(cost), branch_of_(model.size(), -1) {}

  Schedule run() && {
    std::vector<bool> inside_region(model_.size());
    for (const Model::Node& node : model_.nodes())
      for (const int child : {node.left, node.right})
        if (child != Model::leaf && model_.node(child).parameter == node.parameter)
          inside_region[child] = true;
    for (const int node : model_.bottom_up())
      if (!inside_region[node]) schedule_region(node);
    if (branches_.empty()) return {Plan{Branch{step_for(unit_of_leaf(0), Side::right, Model::leaf)}}};

    // A branch can merge only those that are complete, so the branches are sorted by when they were finished.
    std::vector<int> order = all_items(int_size(branches_));
    std::ranges::sort(order, {}, [&](int b) { return finished_at_[b]; });
    const std::vector<int> place = places_in(order);
    Plan plan;
    for (const int b : order) {
      for (Step& step : plan.emplace_back(std::move(branches_[b])))
        if (step.branch >= 0) step.branch = place[step.branch];
    }
    return {std::move(plan), total_cost_};
  }

 private:
  static Step step_for(const Unit& unit, Side side, int node) {
    return {unit.kind, side, node, unit.first, unit.count, unit.branch};
  }

  Unit unit_of_leaf(Item item) const {
    const bool joins_run =
        options_.runs && relations_.is_free(item) && !std::ranges::binary_search(options_.singles, item);
    return {joins_run ? Step::Kind::run : Step::Kind::insert, item, 1};
  }

  std::vector<Unit> units_of(int region) const {
    std::vector<Unit> units;
    std::vector<std::pair<int, Item>> waiting{
        {region, model_.node(region).first}};  // Node, or leaf and item.
    while (!waiting.empty()) {
      const auto [k, first] = waiting.back();
      waiting.pop_back();
      if (k != Model::leaf && model_.node(k).parameter == model_.node(region).parameter) {
        waiting.emplace_back(model_.node(k).right, k + 1);
        waiting.emplace_back(model_.node(k).left, first);
        continue;
      }
      const Unit unit = k == Model::leaf ? unit_of_leaf(first)
                                         : Unit{branch_of_[k] < 0 ? Step::Kind::run : Step::Kind::merge,
                                                first, model_.node(k).last - first + 1, branch_of_[k]};
      if (unit.kind == Step::Kind::run && !units.empty() && units.back().kind == Step::Kind::run) {
        units.back().count += unit.count;
      } else {
        units.push_back(unit);
      }
    }
    return units;
  }

  void schedule_region(int region) {
    const std::vector<Unit> units = units_of(region);
    if (units.size() == 1 && region != model_.root())
      return;  // All its items are free, so its parent takes a run.
    const std::vector<int> order = order_of(units);
    const Unit& start = units[order[0]];
    int branch = start.branch;
    if (branch < 0) {
      branch = int_size(branches_);
      branches_.push_back({step_for(start, Side::right, region)});
      finished_at_.emplace_back();
    }
    for (std::size_t i = 1; i < order.size(); ++i)
      branches_[branch].push_back(
          step_for(units[order[i]], order[i] < order[0] ? Side::left : Side::right, region));
    branch_of_[region] = branch;
    finished_at_[branch] = ++regions_done_;
  }

  std::vector<int> order_of(const std::vector<Unit>& units) {
    const int count = int_size(units);
    if (count > 2 && options_.reduced && !relations_.linked.empty()) return cheapest_order(units);
    // A merge costs least when the list that it brings tracks least, and a run when it comes first.
    const auto claim_to_start = [&](const Unit& unit) {
      const int linked =
          count_less(relations_.linked, unit.first + unit.count) - count_less(relations_.linked, unit.first);
      return std::tuple(unit.kind == Step::Kind::merge, options_.reduced && unit.kind == Step::Kind::run,
                        unit.kind == Step::Kind::merge ? linked : 0, options_.reduced ? unit.count : 0);
    };
    const int start = static_cast<int>(std::ranges::max_element(units, {}, claim_to_start) - units.begin());
    std::vector<int> order = items_between(start, count - 1);
    for (int u = start - 1; u >= 0; --u) order.push_back(u);
    return order;
  }

  // A dynamic program over intervals of stretches. A stretch is one unit, or several where that keeps
  // planning quick.
  std::vector<int> cheapest_order(const std::vector<Unit>& units) {
    const int affordable = std::clamp(static_cast<int>(std::sqrt(4e5 / relations_.linked.size())), 16, 300);
    const int stretches = std::min(int_size(units), affordable);
    const auto first_unit = [&](int stretch) { return static_cast<int>(units.size() * stretch / stretches); };
    std::vector<Item> cuts(stretches + 1, units.back().first + units.back().count);
    for (int stretch = 0; stretch < stretches; ++stretch) cuts[stretch] = units[first_unit(stretch)].first;
    FrontierEstimator frontiers(relations_, options_, cuts);

    const auto size_of = [&](int first, int last) { return cuts[last + 1] - cuts[first]; };
    const auto step_cost = [&](int first, int last, int size, bool is_free = false) {
      return cost_(frontiers.at(first, last, size), size, is_free);
    };
    std::vector<Growth> best(stretches * stretches);
    for (int stretch = 0; stretch < stretches; ++stretch)
      best[stretch * stretches + stretch].cost = step_cost(stretch, stretch, size_of(stretch, stretch));
    for (int length = 1; length < stretches; ++length)
      for (int first = 0, last = length; last < stretches; ++first, ++last) {
        Growth& here = best[first * stretches + last];
        here.cost =
            std::min(best[first * stretches + last - 1].cost, best[(first + 1) * stretches + last].cost);
        if (here.cost > options_.hopeless_cost) continue;
        const int size = size_of(first, last);
        const double arrival = step_cost(first, last, size);
        const auto grown = [&](int from, int to, int stretch, Side side) {
          const int added = size_of(stretch, stretch);
          double cost = added * step_cost(from, to, size - added / 3, true);  // Costs rise with the size.
          if (units[first_unit(stretch)].kind == Step::Kind::merge)
            cost = (cost + 1) * added * (step_cost(stretch, stretch, added) + 1);
          return Growth{best[from * stretches + to].cost + cost + arrival, side};
        };
        here = std::ranges::min(grown(first, last - 1, last, Side::right),
                                grown(first + 1, last, first, Side::left), {}, &Growth::cost);
      }

    total_cost_ += best[stretches - 1].cost;

    std::vector<int> order;  // Backwards.
    for (int first = 0, last = stretches - 1; first <= last;) {
      if (best[first * stretches + last].last_added == Side::left) {
        for (int u = first_unit(first); u < first_unit(first + 1); ++u) order.push_back(u);
        ++first;
      } else {
        for (int u = first_unit(last + 1) - 1; u >= first_unit(last); --u) order.push_back(u);
        --last;
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  const Model& model_;
  const Relations& relations_;
  const PlanOptions& options_;
  const StepCost& cost_;
  std::vector<Branch> branches_;
  std::vector<int> branch_of_;    // By the top node of a region.
  std::vector<int> finished_at_;  // By branch.
  int regions_done_ = 0;
  double total_cost_ = 0;
};

}  // namespace

Schedule schedule(const Model& model, const Relations& relations, const PlanOptions& options,
                  const StepCost& cost) {
  return Scheduler(model, relations, options, cost).run();
}

}  // namespace mallownet

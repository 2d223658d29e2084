#include <algorithm>
#include <cmath>

#include "plan/frontier.hpp"
#include "plan/plan.hpp"

// Adjacent nodes that are tied form a region, whose children are its units. Interleaving them gives the
// same distribution however they are grouped, so the list may start at any unit and grow at either end.
namespace mallownet {
namespace {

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

    // A branch grows after those that it merges are complete, so the longest-lived comes last.
    std::vector<int> order(branches_.size());
    for (int b = 0; b < std::ssize(order); ++b) order[b] = b;
    std::ranges::sort(order, {}, [&](int b) { return finished_at_[b]; });
    std::vector<int> place(order.size());
    Plan plan;
    for (const int b : order) {
      place[b] = static_cast<int>(plan.size());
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
    if (units.size() == 1 && region != model_.root()) return;  // Free throughout: a run for its parent.
    const std::vector<int> order = order_of(units);
    const Unit& start = units[order[0]];
    int branch = start.branch;
    if (branch < 0) {
      branch = static_cast<int>(branches_.size());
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
    const int count = static_cast<int>(units.size());
    if (count > 2 && options_.reduced && !relations_.linked.empty()) return cheapest_order(units);
    // A merge costs least when the list that it brings tracks least, and a run when it comes first.
    const auto claim_to_start = [&](const Unit& unit) {
      const auto linked = std::ranges::lower_bound(relations_.linked, unit.first + unit.count) -
                          std::ranges::lower_bound(relations_.linked, unit.first);
      return std::tuple(unit.kind == Step::Kind::merge, options_.reduced && unit.kind == Step::Kind::run,
                        unit.kind == Step::Kind::merge ? linked : 0, options_.reduced ? unit.count : 0);
    };
    const int start = static_cast<int>(std::ranges::max_element(units, {}, claim_to_start) - units.begin());
    std::vector<int> order;
    for (int u = start; u < count; ++u) order.push_back(u);
    for (int u = start - 1; u >= 0; --u) order.push_back(u);
    return order;
  }

  // A dynamic program over intervals of stretches. A stretch is one unit, or several where that keeps
  // planning quick.
  std::vector<int> cheapest_order(const std::vector<Unit>& units) {
    const int affordable = std::clamp(static_cast<int>(std::sqrt(4e5 / relations_.linked.size())), 16, 300);
    const int stretches = std::min(static_cast<int>(units.size()), affordable);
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
        const int size = size_of(first, last);
        const double arrival = step_cost(first, last, size);
        const auto grown = [&](int from, int to, int stretch, Side side) {
          const int added = size_of(stretch, stretch);
          double cost = added * step_cost(from, to, size - added / 3, true);  // Costs rise with the size.
          if (units[first_unit(stretch)].kind == Step::Kind::merge)
            cost = (cost + 1) * added * (step_cost(stretch, stretch, added) + 1);
          return Growth{best[from * stretches + to].cost + cost + arrival, side};
        };
        best[first * stretches + last] =
            std::ranges::min(grown(first, last - 1, last, Side::right),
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

#include <algorithm>
#include <map>
#include <vector>

#include "mallownet/error.hpp"
#include "plan/plan.hpp"
#include "support/sequences.hpp"

// Every step enforces the whole closure among the items of its list. So later steps may rely on it, and a
// position lies between the items known to be above it and those known to be below.
namespace mallownet {
namespace {

/// A bound, with the sets of linked items that the planner needs to know about it.
struct Tracked {
  Bound bound;
  int grade = 0;
  Bits members;
  Bits above;    ///< Known to lie before the position.
  Bits below;    ///< Known to lie after it.
  Bits losers;   ///< Still to come, and must land after it.
  Bits winners;  ///< Still to come, and must land before it.

  /// The position of one item, with no claim on it yet.
  static Tracked of_item(Item item, const Relations& relations) {
    const int index = relations.index[item];
    const Bits none(relations.linked.size());
    return {{.item = item},
            relations.grade[item],
            Bits(none).set(index),
            relations.winners[index].all,
            relations.losers[index].all,
            none,
            none};
  }

  /// Makes this the worst, or the best, of itself and `other`.
  void absorb(const Tracked& other, bool worst) {
    bound.item = -1;
    bound.worst = worst;
    members |= other.members;
    (worst ? above : below) |= worst ? other.above : other.below;
    (worst ? below : above) &= worst ? other.below : other.above;
  }

  bool precedes(const Tracked& other) const {
    if (grade != other.grade) return grade < other.grade;
    return (bound.worst ? members.is_subset_of(other.above) : members.intersects(other.above)) ||
           (other.bound.worst ? other.members.intersects(below) : other.members.is_subset_of(below));
  }

  Landing landing_of(Item item, const Relations& relations) const {
    if (relations.grade[item] != grade)
      return relations.grade[item] < grade ? Landing::before : Landing::after;
    const int index = relations.index[item];
    if (index >= 0 && above[index]) return Landing::before;
    return index >= 0 && below[index] ? Landing::after : Landing::unknown;
  }
};

// A reason to keep a position. The `targets` are items still to come. They will be compared with the worst,
// or the best, of the positions `origins`.
struct Claim {
  std::vector<int> origins;
  Bits targets;
};

std::vector<Claim> claims_of(const std::vector<Tracked>& claimants, Bits Tracked::*targets, bool has_item,
                             Tracking tracking) {
  std::vector<Claim> claims;
  for (int c = 0; c < std::ssize(claimants); ++c)
    if ((claimants[c].*targets).any()) claims.push_back({{c}, claimants[c].*targets});

  if (tracking == Tracking::by_past) {
    std::map<Bits, std::vector<int>> origins;
    for (Claim& claim : claims) origins[std::move(claim.targets)].push_back(claim.origins[0]);
    claims.clear();
    for (auto& [shared, group] : origins) claims.push_back({std::move(group), shared});
  }

  const int item = int_size(claimants) - 1;
  if (tracking == Tracking::by_future && has_item && (claimants[item].*targets).any()) {
    const std::size_t own = claims.size() - 1;  // The earlier claims have no target in common.
    for (std::size_t c = 0; c < own; ++c) {
      if (!claims[c].targets.intersects(claims[own].targets)) continue;
      claims.push_back({{claims[c].origins[0], item}, claims[c].targets & claims[own].targets});
      claims[c].targets -= claims.back().targets;
      claims[own].targets -= claims.back().targets;
    }
    std::erase_if(claims, [](const Claim& claim) { return claim.targets.none(); });
  }
  return claims;
}

/// The bounds that serve `claimants` after a step, for `tracking`. The claimants are the bounds that the step
/// starts from, and last its own item if `has_item`. Those that are `watched` are kept as they are.
std::vector<Tracked> regroup(const std::vector<Tracked>& claimants, bool has_item,
                             const std::vector<bool>& watched, Tracking tracking) {
  std::vector<Tracked> result;
  std::vector<int> kept_as(claimants.size(), -1);  // One position serves all the claims on it alone.
  const auto bound_for = [&](const std::vector<int>& origins, bool worst) -> Tracked& {
    if (origins.size() == 1) {
      if (kept_as[origins[0]] >= 0) return result[kept_as[origins[0]]];
      kept_as[origins[0]] = int_size(result);
    }
    Tracked& tracked = result.emplace_back(claimants[origins[0]]);
    tracked.losers.reset();
    tracked.winners.reset();
    for (std::size_t o = 1; o < origins.size(); ++o) tracked.absorb(claimants[origins[o]], worst);
    tracked.bound.sources = origins;
    tracked.bound.takes_item = has_item && origins.back() + 1 == std::ssize(claimants);
    if (tracked.bound.takes_item) tracked.bound.sources.pop_back();
    return tracked;
  };
  for (Bits Tracked::*targets : {&Tracked::losers, &Tracked::winners})
    for (Claim& claim : claims_of(claimants, targets, has_item, tracking))
      bound_for(claim.origins, targets == &Tracked::losers).*targets = std::move(claim.targets);
  for (int c = 0; c < std::ssize(claimants); ++c)
    if (watched[c]) bound_for({c}, true);
  return result;
}

constexpr std::size_t max_bounds = 3'000'000;  // Over all the steps. No solver could use so many.
constexpr std::size_t most_ordered_bounds = 16;

void require_few(double bounds) {
  if (bounds > max_bounds)
    throw LimitError("the insertion sweep would track more than 3,000,000 positions over its steps");
}

struct List {
  int size = 0;
  Bits linked;
  std::vector<int> grades{};  // Ascending; empty unless the evidence has grades.
  std::vector<Tracked> tracked{};

  int before_grade(int grade) const { return count_less(grades, grade); }
  int after_grade(int grade) const { return int_size(grades) - before_grade(grade + 1); }
  int count_of(const Bits& items) const { return static_cast<int>((items & linked).count()); }
};

// How many of the first t + 1 items may come from the left, if the grades are to stay in order.
std::vector<std::pair<int, int>> corridor_of(const List& left, const List& right) {
  std::vector<int> grades;
  std::ranges::merge(left.grades, right.grades, std::back_inserter(grades));
  std::vector<std::pair<int, int>> corridor;
  for (int taken = 1; taken <= left.size + right.size; ++taken) {
    const int grade = grades.empty() ? 0 : grades[taken - 1];
    corridor.emplace_back(std::max(left.before_grade(grade), taken - right.size + right.after_grade(grade)),
                          std::min(left.size - left.after_grade(grade), taken - right.before_grade(grade)));
  }
  return corridor;
}

class Tracker {
 public:
  Tracker(const Relations& relations, const PlanOptions& options, Tracking tracking)
      : relations_(relations), options_(options), tracking_(tracking) {}

  void follow(Branch& branch, const std::function<void(std::size_t)>& progress) {
    List list{.linked = Bits(relations_.linked.size())};
    for (Step& step : branch) {
      if (progress) progress(bounds_);
      step.size = list.size;
      std::vector<bool> watched;
      watch(list, watched);
      find_items_ahead(step, list);
      const bool has_item = step.kind == Step::Kind::insert && relations_.index[step.first] >= 0;
      const int old_bounds = int_size(list.tracked);
      if (step.kind == Step::Kind::insert) insert(step, list);
      if (step.kind == Step::Kind::merge) {
        List other = std::move(done_[step.branch]);
        watch(other, watched);
        merge(step, list, std::move(other));
      }
      if (has_item) watched.push_back(is_watched(step.first, Bits(list.linked.size())));
      if (!relations_.reports.empty()) settle_reports(step, list, old_bounds, watched);
      for (std::size_t b = 0; b < watched.size(); ++b)
        if (contains(step.early, list.tracked[b].bound.item)) watched[b] = true;
      list.size += step.count;
      for (Tracked& tracked : list.tracked) tracked.losers -= list.linked, tracked.winners -= list.linked;
      list.tracked = regroup(list.tracked, has_item, watched, tracking_);
      record_bounds(step, list);
    }
    done_.push_back(std::move(list));
  }

 private:
  bool is_watched(Item item, const Bits& present) const {
    return contains(options_.ranks, item) || std::ranges::any_of(options_.pairs, [&](const auto& pair) {
             return (pair.first == item && !present[relations_.index[pair.second]]) ||
                    (pair.second == item && !present[relations_.index[pair.first]]);
           });
  }

  void watch(const List& list, std::vector<bool>& watched) const {
    for (const Tracked& tracked : list.tracked)
      watched.push_back(is_watched(tracked.bound.item, list.linked));
  }

  static void find_items_ahead(Step& step, const List& list) {
    for (int b = 0; b < std::ssize(list.tracked); ++b)
      if (const Item item = list.tracked[b].bound.item;
          item >= 0 && (step.side == Side::left) == (item < step.first))
        step.ahead.push_back(b);
  }

  // The bounds from `first_new` on have just joined the list. Watches the items that still wait for a rival.
  void settle_reports(Step& step, const List& list, int first_new, std::vector<bool>& watched) const {
    std::vector<int> bound_of(relations_.linked.size(), -1);  // By linked item.
    for (int b = 0; b < std::ssize(list.tracked); ++b) {
      const Item item = list.tracked[b].bound.item;
      if (item < 0) continue;
      const int index = relations_.index[item];
      const auto is_to_come = [&](int rival) { return !list.linked[rival]; };
      watched[b] = watched[b] || std::ranges::any_of(relations_.rivals[index], is_to_come);
      if (b < first_new) {
        bound_of[index] = b;
        continue;
      }
      const int own = step.kind == Step::Kind::insert ? SettledReport::new_item : b;
      for (const int rival : relations_.rivals[index]) {
        if (bound_of[rival] < 0) continue;
        if (const int wins = relations_.times_reported(item, relations_.linked[rival]))
          step.reports.push_back({own, bound_of[rival], wins});
        if (const int losses = relations_.times_reported(relations_.linked[rival], item))
          step.reports.push_back({bound_of[rival], own, losses});
      }
    }
  }

  void insert(Step& step, List& list) const {
    const Item item = step.first;
    const int grade = relations_.grade[item];
    step.lowest = list.before_grade(grade);
    step.highest = list.size - list.after_grade(grade);
    for (const Tracked& tracked : list.tracked)
      step.landing.push_back(options_.reduced ? tracked.landing_of(item, relations_) : Landing::unknown);
    if (relations_.graded) list.grades.insert(list.grades.begin() + step.highest, grade);

    const int index = relations_.index[item];
    if (index < 0) return;
    Tracked own = Tracked::of_item(item, relations_);
    if (options_.reduced) {
      step.lowest += list.count_of(own.above);
      step.highest -= list.count_of(own.below);
    }
    for (int b = 0; b < std::ssize(list.tracked); ++b) {
      const Tracked& tracked = list.tracked[b];
      if (tracked.losers[index] || (options_.reduced && tracked.losers.intersects(own.above)))
        step.after.push_back(b);
      if (tracked.winners[index] || (options_.reduced && tracked.winners.intersects(own.below)))
        step.before.push_back(b);
    }
    if (options_.reduced) {
      drop_implied(step.after,
                   [&](int b, int nearer) { return list.tracked[b].precedes(list.tracked[nearer]); });
      drop_implied(step.before,
                   [&](int b, int nearer) { return list.tracked[nearer].precedes(list.tracked[b]); });
    }
    own.losers = relations_.losers[index].direct;
    own.winners = relations_.winners[index].direct;
    list.linked.set(index);
    list.tracked.push_back(std::move(own));
  }

  template <class Implied>
  static void drop_implied(std::vector<int>& limits, const Implied& implied) {
    std::erase_if(limits, [&, all = limits](int b) {
      return std::ranges::any_of(all, [&](int other) { return implied(b, other); });
    });
  }

  static void merge(Step& step, List& list, List other) {
    step.corridor = step.side == Side::right ? corridor_of(list, other) : corridor_of(other, list);
    const int own = int_size(list.tracked);
    std::ranges::move(other.tracked, std::back_inserter(list.tracked));
    for (int a = 0; a < own; ++a)
      for (int b = own; b < std::ssize(list.tracked); ++b)
        for (const auto& [early, late] : {std::pair(a, b), std::pair(b, a)})
          if (list.tracked[early].grade == list.tracked[late].grade &&
              list.tracked[early].precedes(list.tracked[late]))
            step.checks.emplace_back(early, late);
    list.linked |= other.linked;
    const auto middle = list.grades.insert(list.grades.end(), other.grades.begin(), other.grades.end());
    std::inplace_merge(list.grades.begin(), middle, list.grades.end());
  }

  void list_members(Bound& bound, const Bits& members) const {
    bound.member_count = static_cast<int>(members.count());
    for (auto bit = members.find_first(); bit != Bits::npos && bound.members.size() < options_.members_listed;
         bit = members.find_next(bit))
      bound.members.push_back(relations_.linked[bit]);
  }

  void record_bounds(Step& step, const List& list) {
    require_few(bounds_ += list.tracked.size());
    for (const Tracked& tracked : list.tracked) {
      Bound& bound = step.bounds.emplace_back(tracked.bound);
      bound.high = list.size - 1;
      if (bound.item < 0 && options_.members_listed > 0) list_members(bound, tracked.members);
      if (!options_.reduced) continue;
      const int others = static_cast<int>(tracked.members.count()) - 1;
      bound.low =
          list.before_grade(tracked.grade) + list.count_of(tracked.above) + (bound.worst ? others : 0);
      bound.high -=
          list.after_grade(tracked.grade) + list.count_of(tracked.below) + (bound.worst ? 0 : others);
      if (list.tracked.size() > most_ordered_bounds) continue;
      for (std::size_t b = 0; b < list.tracked.size(); ++b)
        if (tracked.precedes(list.tracked[b])) bound.precedes |= 1U << b;
    }
  }

  const Relations& relations_;
  const PlanOptions& options_;
  Tracking tracking_;
  std::vector<List> done_;  // By branch.
  std::size_t bounds_ = 0;
};

}  // namespace

// An item is tracked at least until its last rival, or neighbour in the Hasse diagram, that the same branch
// inserts.
double least_item_bounds(const Plan& plan, const Relations& relations) {
  double count = 0;
  std::vector<int> later_step(relations.linked.size(), -1);
  for (const Branch& branch : plan) {
    std::vector<int> seen;
    for (int s = int_size(branch); s-- > 0;) {
      const int index = branch[s].kind == Step::Kind::insert ? relations.index[branch[s].first] : -1;
      if (index < 0) continue;
      int last = s;
      for (const Reach* reach : {&relations.losers[index], &relations.winners[index]})
        for_each_bit(reach->direct, [&](int other) { last = std::max(last, later_step[other]); });
      for (const int rival : relations.rivals[index]) last = std::max(last, later_step[rival]);
      count += last - s;
      later_step[seen.emplace_back(index)] = s;
    }
    for (const int index : seen) later_step[index] = -1;
  }
  return count;
}

Plan with_bounds(Plan plan, const Relations& relations, const PlanOptions& options, Tracking tracking,
                 const std::function<void(std::size_t)>& progress) {
  if (tracking == Tracking::each_item) require_few(least_item_bounds(plan, relations));
  Tracker tracker(relations, options, tracking);
  for (Branch& branch : plan) tracker.follow(branch, progress);
  return plan;
}

}  // namespace mallownet

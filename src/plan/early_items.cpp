#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "numeric/vectorised.hpp"
#include "plan/ideals.hpp"
#include "plan/plan.hpp"
#include "work/costs.hpp"

// A comparison between an item in the list and one to come needs a tracked position, but either item will do.
// Take a > y > b, where y lies far from the others in the reference. In reference order, a and b are both
// tracked until y arrives. If y goes in early, it alone is tracked, until the list has grown up to it.
//
// The steps of a schedule are single items and runs of free items, here called units. A list is then an
// interval of units, and some early items outside it. There are too many such lists to try them all, so a
// beam search takes units out of the full list, one at a time. It goes backwards because the longest lists
// cost the most, which makes the first choices the ones that matter.
namespace mallownet {
namespace {

// A list, as sets of units, and the cheapest way found from it to the full list.
struct Remainder {
  Word present;
  Word early;
  int size;
  double cells = 1;  // Its tracked items have about so many placements.
  double cost = 0;
  int larger = -1;  // The next list on that way, as its place in the beam before.
};

class EarlySearch {
 public:
  EarlySearch(Branch units, const Relations& relations) : units_(std::move(units)) {
    std::ranges::sort(units_, {}, &Step::first);
    std::vector<Word> unit_of;  // By linked item.
    for (int u = 0; u < std::ssize(units_); ++u)
      if (units_[u].kind == Step::Kind::run) {
        runs_ |= only(u);
      } else {
        unit_of.push_back(only(u));
      }
    for (std::size_t item = 0; item < unit_of.size(); ++item) {
      const int u = std::countr_zero(unit_of[item]);
      for (const Reach* reach : {&relations.losers[item], &relations.winners[item]}) {
        for_each_bit(reach->direct, [&](int other) { neighbours_[u] |= unit_of[other]; });
        for_each_bit(reach->all, [&](int other) { comparable_[u] |= unit_of[other]; });
      }
      for (const int rival : relations.rivals[item]) neighbours_[u] |= unit_of[rival];
    }
  }

  Schedule run(std::size_t beam_width) const {
    const Word all = ~Word{0} >> (word_bits - units_.size());
    std::vector<std::vector<Remainder>> beams{{{all, 0, units_.back().items().last + 1}}};
    std::vector<Remainder> lists;
    while (beams.size() < units_.size()) {
      vectorised([&] { shrink(beams.back(), lists); });
      beams.push_back(cheapest(lists, beam_width));
    }

    const Remainder* list = &beams.back().front();
    Schedule found{{{units_[std::countr_zero(list->present)]}}, list->cost};
    for (std::size_t b = beams.size() - 1; b-- > 0; list = &beams[b][list->larger])
      add_steps(found.plan[0], *list, beams[b][list->larger]);
    return found;
  }

 private:
  // Any early item can go. So can a unit of the interval, if all those beyond it on one side can be early.
  void shrink(const std::vector<Remainder>& beam, std::vector<Remainder>& lists) const {
    lists.clear();
    for (int place = 0; const Remainder& list : beam) {
      const Word interval = list.present & ~list.early;
      for_each_in(list.early, [&](int u) { lists.push_back(without(list, place, u, list.early ^ only(u))); });
      for_each_in(interval, [&](int u) {
        for (const Word beyond : {interval & (only(u) - 1), interval & ~Word{1} << u})
          if ((beyond & runs_) == 0 && (beyond | only(u)) != interval)
            lists.push_back(without(list, place, u, list.early | beyond));
      });
      ++place;
    }
  }

  // A step is charged as in the plain schedule, so that the two can be compared.
  Remainder without(const Remainder& larger, int place, int unit, Word early) const {
    const int count = units_[unit].count;
    Remainder list{larger.present ^ only(unit), early, larger.size - count};
    double cells_meanwhile = 1;  // While the unit goes in.
    Word tracked = 0;
    for_each_in(list.present & ~runs_, [&](int u) {
      if (((neighbours_[u] & ~list.present) | (early & only(u))) == 0) return;
      tracked |= only(u);
      const double unordered_share = 1.0 / (1 + std::popcount(comparable_[u] & tracked));
      list.cells *= list.size * unordered_share;
      cells_meanwhile *= (larger.size - count / 3.0) * unordered_share;
    });
    list.cost = larger.cost + count * cells_meanwhile + larger.cells;
    list.larger = place;
    return list;
  }

  static std::vector<Remainder> cheapest(std::vector<Remainder>& lists, std::size_t count) {
    const auto key = [](const Remainder& list) { return std::tie(list.cost, list.present, list.early); };
    std::ranges::sort(lists, {}, key);
    std::vector<Remainder> best;
    for (auto list = lists.begin(); list != lists.end() && best.size() < count; ++list) {
      const auto is_same = [&](const Remainder& r) {
        return r.present == list->present && r.early == list->early;
      };
      if (std::ranges::none_of(best, is_same)) best.push_back(*list);
    }
    return best;
  }

  void add_steps(Branch& steps, const Remainder& from, const Remainder& to) const {
    const Word unit = to.present ^ from.present;
    const auto add = [&](Step step, Word early) {
      for_each_in(early, [&](int u) { step.early.push_back(units_[u].first); });
      steps.push_back(std::move(step));
    };
    Step step = units_[std::countr_zero(unit)];
    step.side = unit < (from.present & ~from.early) ? Side::left : Side::right;
    // A run tracks the same items throughout. So if it reaches an early item, its last item is a step apart.
    if (step.count > 1 && from.early != to.early) {
      Step all_but_last = step;
      --all_but_last.count;
      if (step.side == Side::left)
        ++all_but_last.first;  // From the left, the first item goes in last.
      else
        step.first += all_but_last.count;
      step.count = 1;
      add(all_but_last, from.early);
    }
    add(step, to.early);
  }

  Branch units_;
  Word runs_ = 0;
  std::array<Word, word_bits> neighbours_{};  // In the Hasse diagram, or by a report.
  std::array<Word, word_bits> comparable_{};
};

}  // namespace

Schedule with_early_items(Schedule plain, const Relations& relations, double seconds) {
  constexpr double narrowest_beam = 4;  // A narrower one seldom beats the plain schedule,
  constexpr double widest_beam = 64;    // and a wider one seldom finds more.
  constexpr double least_gain = 1.5;    // Both costs are rough.
  const double units = plain.plan[0].size();
  const double beam_width = std::min(seconds / (costs::beam_entry * units * units), widest_beam);
  if (units > word_bits || beam_width < narrowest_beam) return plain;
  Schedule found = EarlySearch(plain.plan[0], relations).run(static_cast<std::size_t>(beam_width));
  return std::move(least_gain * found.cost < plain.cost ? found : plain);
}

}  // namespace mallownet

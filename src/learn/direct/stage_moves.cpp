#include "learn/direct/steps.hpp"

#include <algorithm>

#include "work/costs.hpp"

// A stage is one item's node: the item on the left, and all later items on the right.
namespace mallownet {
namespace {

constexpr int reach = 10;

double losses(const Objective& objective, Item item, std::span<const Item> later) {
  double sum = 0;
  for (const Item rival : later) sum += objective.beats()[rival][item];
  return sum;
}

// The items after a place, without and with the one that is being moved.
struct Tail {
  SetPointer without;
  SetPointer with;
};

// `others` is the order without `item`, and `counter` holds its places from `high` on. Returns the
// log-likelihood, up to a constant, with the item at each of the places low..high.
std::vector<double> values_by_place(const Objective& objective, TieCounter& counter, Item item,
                                    std::span<const Item> others, int low, int high) {
  const auto current_tail = [&] {
    const SetPointer without = objective.summarise(counter.histogram());
    counter.add(item);
    const SetPointer with = objective.summarise(counter.histogram());
    counter.remove(item);
    return Tail{without, with};
  };
  const auto stage = [&](const SetPointer& whole, const SetPointer& later, double inversions) {
    return objective.fit_node(*whole, *objective.single(), *later, inversions).log_likelihood;
  };

  std::vector<double> values(high + 1 - low);
  Tail tail = current_tail();
  double own_losses = losses(objective, item, others.subspan(high));
  double passed = 0;
  for (int place = high;; --place) {
    values[place - low] = passed + stage(tail.with, tail.without, own_losses);
    if (place == low) return values;
    const Item rival = others[place - 1];
    counter.add(rival);
    Tail longer = current_tail();
    const double inversions = losses(objective, rival, others.subspan(place));
    passed += stage(longer.without, tail.without, inversions) -
              stage(longer.with, tail.with, inversions + objective.beats()[item][rival]);
    own_losses += objective.beats()[rival][item];
    tail = std::move(longer);
  }
}

}  // namespace

bool move_stages(const Objective& objective, Ranking& order, const Budget& budget) {
  const int m = objective.items();
  TieCounter counter(objective.statistics());
  bool moved = false;
  for (int from = 0; from < m; ++from) {
    budget.check();
    const int low = std::max(from - reach, 0);
    const int high = std::min(from + reach, m - 1);
    Ranking others = order;
    others.erase(others.begin() + from);
    counter.clear();
    for (int place = high; place < m - 1; ++place) counter.add(others[place]);
    const std::vector<double> values = values_by_place(objective, counter, order[from], others, low, high);
    const auto best = std::ranges::max_element(values);
    if (*best < values[from - low] + 1e-7 + 1e-12 * objective.statistics().voters * m) continue;
    move_item(order, from, low + static_cast<int>(best - values.begin()));
    moved = true;
  }
  return moved;
}

double move_stages_seconds(const Objective& objective) {
  const double m = objective.items();
  const double places = std::min<double>(m, 2 * reach);
  return m * places * (costs::stage_fit + costs::stage_fit_item * m) +
         costs::tie_step * TieCounter::steps(objective.statistics()) * (m / 2 + 3 * places);
}

}  // namespace mallownet

#include "learn/direct/steps.hpp"

#include <algorithm>

#include "work/costs.hpp"

namespace mallownet {
namespace {

struct IntervalBest {
  SetPointer set;
  double inversions = 0;
  double agreements = 0;
  BestSplit best;  // Its id is the size of the first part, negated if that part goes to the right.
};

// A row for each first place: the intervals of 1..widest items, and last the one that runs to the end.
class Table {
 public:
  Table(int items, int widest)
      : widest_(widest), cells_(static_cast<std::size_t>(items) * (widest + 1)), items_(items) {}

  int id(int first, int size) const { return first * (widest_ + 1) + std::min(size - 1, widest_); }
  int first(int id) const { return id / (widest_ + 1); }
  int size(int id) const {
    return id % (widest_ + 1) < widest_ ? id % (widest_ + 1) + 1 : items_ - first(id);
  }
  IntervalBest& at(int first, int size) { return cells_[id(first, size)]; }

  Branching branching(int whole) const {
    const BestSplit& best = cells_[whole].best;
    const int head = std::abs(best.id);
    const int tail = size(whole) - head;
    const int head_id = id(first(whole), head);
    const int tail_id = id(first(whole) + head, tail);
    return best.id > 0 ? Branching{head_id, tail_id, head, best.theta}
                       : Branching{tail_id, head_id, tail, best.theta};
  }

 private:
  int widest_;
  std::vector<IntervalBest> cells_;
  int items_;
};

void list_splits(Table& table, int first, int size, const IntervalOptions& options,
                 std::vector<Split>& splits) {
  const IntervalBest& whole = table.at(first, size);
  splits.clear();
  for (int k = 1; k < size && k <= options.widest; ++k) {
    const IntervalBest& head = table.at(first, k);
    const IntervalBest& tail = table.at(first + k, size - k);
    const double inversions = whole.inversions - head.inversions - tail.inversions;
    const double agreements = whole.agreements - head.agreements - tail.agreements;
    // f(theta) is an even function plus theta (agreements - inversions) / 2, so the majority picks the sign.
    const bool swaps = options.may_swap && agreements < inversions;
    splits.push_back({head.set.get(), tail.set.get(), swaps ? agreements : inversions,
                      head.best.log_likelihood + tail.best.log_likelihood, swaps ? -k : k});
  }
}

}  // namespace

Candidate struct_by_dp(const Objective& objective, const Ranking& order, const IntervalOptions& options,
                       const Budget& budget) {
  const int m = objective.items();
  const int widest = std::min(options.widest, m);
  Table table(m, widest);
  TieCounter short_ties(objective.statistics());
  TieCounter end_ties = short_ties;
  std::vector<Split> splits;
  for (int first = m - 1; first >= 0; --first) {
    budget.check();
    short_ties.clear();
    end_ties.add(order[first]);
    double inversions = 0;  // Both count only the pairs with the first item.
    double agreements = 0;
    for (int last = first, size = 1; last < m; ++last, ++size) {
      inversions += objective.beats()[order[last]][order[first]];
      agreements += objective.beats()[order[first]][order[last]];
      if (size > widest && last + 1 < m) continue;
      if (size <= widest) short_ties.add(order[last]);
      IntervalBest& interval = table.at(first, size);
      interval.set = objective.summarise((size <= widest ? short_ties : end_ties).histogram());
      if (size == 1) continue;
      interval.inversions = inversions + table.at(first + 1, size - 1).inversions;
      interval.agreements = agreements + table.at(first + 1, size - 1).agreements;
      list_splits(table, first, size, options, splits);
      interval.best = objective.best_split(*interval.set, splits);
    }
  }
  return unfold(
      m, table.id(0, m), table.at(0, m).best.log_likelihood, [&](int id) { return table.branching(id); },
      [&](int id) { return order[table.first(id)]; });
}

Cost struct_by_dp_cost(const Objective& objective, int widest) {
  const double m = objective.items();
  const double w = std::min<double>(widest, m);
  const double intervals = w * (m - w / 2);
  const double splits = w * w * (m / 2 - w / 3);
  const double tie_steps = TieCounter::steps(objective.statistics()) * intervals / m;
  const double set_bytes = objective.statistics().ties.empty() ? 0 : sizeof(ItemSet) + 8 * w;
  return {costs::interval_split * splits + costs::interval * intervals + costs::tie_step * tie_steps +
              costs::interval_pair * m * m,
          m * (w + 1) * sizeof(IntervalBest) + intervals * set_bytes + 8 * m * m};
}

int widest_within(const Objective& objective, const Cost& limit) {
  const double seconds = std::max(limit.seconds, struct_by_dp_cost(objective, 32).seconds);
  int widest = objective.items();
  for (; widest > 4; --widest) {
    if (struct_by_dp_cost(objective, widest).fits({seconds, limit.memory_bytes})) break;
  }
  return widest;
}

}  // namespace mallownet

#include "learn/direct/steps.hpp"

#include <algorithm>

#include "work/costs.hpp"

namespace mallownet {
namespace {

// The inversions and agreements are the voters' counts on all the pairs within the interval.
struct IntervalBest : Subtree {
  double inversions = 0;
  double agreements = 0;
};

}  // namespace

Candidate struct_by_dp(const Objective& objective, const Ranking& order, const IntervalOptions& options,
                       const Budget& budget) {
  const int m = objective.items();
  const int widest = std::min(options.widest, m);
  // The table has a row for each first place: the intervals of 1..widest items, and then the one that runs to
  // the end of the order.
  std::vector table(m, std::vector<IntervalBest>(widest + 1));
  const auto at = [&](int first, int size) -> IntervalBest& {
    return table[first][std::min(size - 1, widest)];
  };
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
      IntervalBest& interval = at(first, size);
      interval.item = order[first];
      interval.items = objective.summarise((size <= widest ? short_ties : end_ties).histogram());
      if (size == 1) continue;
      interval.inversions = inversions + at(first + 1, size - 1).inversions;
      interval.agreements = agreements + at(first + 1, size - 1).agreements;

      splits.clear();
      for (int k = 1; k < size && k <= widest; ++k) {
        const IntervalBest& head = at(first, k);
        const IntervalBest& tail = at(first + k, size - k);
        const double against = interval.inversions - head.inversions - tail.inversions;
        const double in_favour = interval.agreements - head.agreements - tail.agreements;
        // f(theta) is an even function plus theta (in_favour - against) / 2, so the majority picks the sign.
        splits.push_back(options.may_swap && in_favour < against ? Split{&tail, &head, in_favour}
                                                                 : Split{&head, &tail, against});
      }
      objective.choose_split(interval, splits);
    }
  }
  return unfold(at(0, m));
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

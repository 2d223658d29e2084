#include <algorithm>
#include <iterator>
#include <utility>

#include "learn/search/true_likelihood.hpp"
#include "mallownet/error.hpp"

// The true likelihood's step in the orders. Swapping two neighbours leaves the probability of a row that
// names neither as it was, so only the other rows are scored again. A swap is judged on the likelihood of the
// whole mixture, in which the memberships follow it. EM would hold them fixed, and so favour the order that
// it has.
namespace mallownet {

double TrueLikelihood::move_items(Mixture& mixture, Voters voters, const Clock& stage) {
  constexpr double longest_dip = 0.5;  // An item walks on through a loss up to this, if there is time.
  constexpr double sweeps_for_dips = 8;
  const int m = data_.items();
  const double sweep_seconds = mixture.size() * seconds_ * std::min<double>(sum_of(data_.named), m / 2.0);
  if (rough_ || !options_.reference.empty() || sweep_seconds > stage.left()) return 0;
  const double least_gain = 1e-7 - 1e-11 * mixture.log_likelihood;  // Above rounding, so that ties stay put.
  std::vector<std::vector<std::size_t>> rows_naming(m);
  for (std::size_t i = 0; i < voters.size(); ++i)
    for (const Item item : items_named_by(data_.rows.rows[i]->order)) rows_naming[item].push_back(i);
  auto logs = logs_of_each(mixture, voters);

  // Returns the gain, and updates the cluster's `own` logs.
  const auto swap = [&](int k, Ranking& order, std::vector<double>& own, int place, int other) {
    std::swap(order[place], order[other]);
    std::vector<std::size_t> changed;
    std::ranges::set_union(rows_naming[order[place]], rows_naming[order[other]], std::back_inserter(changed));
    const DistinctRows rows = data_.rows.only(changed);
    auto before = transformed(logs, [&](const std::vector<double>& all) { return looked_up(all, changed); });
    auto after = before;
    before[k] = looked_up(own, changed);
    after[k] = logs_of(order, mixture.clusters[k].model, rows);
    for (std::size_t j = 0; j < changed.size(); ++j) own[changed[j]] = after[k][j];
    return sum_of(to_members(after, mixture, rows.voters)) - sum_of(to_members(before, mixture, rows.voters));
  };
  double gained = 0;
  // Returns whether the item moved.
  const auto walk = [&](int k, int from, int step, double most_loss) {
    const double before = gained;
    Ranking order = mixture.clusters[k].order;
    std::vector<double> own = logs[k];
    double gain = 0;
    for (int to = from + step; to >= 0 && to < m && stage.left() > 0; to += step) {
      gain += unless_refused([&] { return swap(k, order, own, to, to - step); }).value_or(-HUGE_VAL);
      if (gain < least_gain - most_loss) break;
      if (gain < least_gain) continue;
      mixture.clusters[k].order = order;
      logs[k] = own;
      gained += std::exchange(gain, 0);
    }
    return gained > before;
  };

  for (int k = 0; k < mixture.size(); ++k)
    for (int from = 0; from + 1 < m;)  // A swap opens the one before it.
      from = walk(k, from, +1, 0) ? std::max(from - 1, 0) : from + 1;
  if (sweeps_for_dips * sweep_seconds < stage.left())
    for (int k = 0; k < mixture.size(); ++k)
      for (int from = 0; from < m; ++from)
        if (!walk(k, from, -1, longest_dip)) walk(k, from, +1, longest_dip);
  return gained;
}

}  // namespace mallownet

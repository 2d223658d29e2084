#include "learn/direct/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "numeric/spans.hpp"
#include "ranking/groups.hpp"
#include "support/sequences.hpp"

namespace mallownet {

Statistics reduce(const Dataset& data, std::span<const double> counts, const Budget& budget) {
  constexpr std::size_t many_items = 100;  // A row of fewer is too quick to be worth a look at the clock.
  const std::size_t m = data.names.size();
  Statistics statistics{0, Matrix(m, m)};
  std::map<Group, double> ties;
  std::vector<double> worse(m);  // The row's count, at the items below the grade in hand.
  // Counts of ties must cancel exactly. So they are multiples of this, as whole ones are already.
  const double grain = std::ldexp(1, std::ilogb(data.voters()) - 50);
  for (const Row& row : data.rows) {
    const double count = counts.empty() ? row.count : counts[&row - data.rows.data()];
    if (count == 0) continue;
    if (m > many_items) budget.check();
    const Chain grades = row.order.grades().value();
    const double voters = std::round(count / grain) * grain;
    statistics.voters += voters;
    std::ranges::fill(worse, voters);
    for (const Group& grade : grades) {
      if (grade.size() > 1) ties[grade] += voters;
      if (&grade == &grades.back()) break;
      for (const Item item : grade) worse[item] = 0;
      for (const Item item : grade) add_scaled(statistics.beats[item], 1, worse);
    }
  }
  for (const auto& [items, voters] : ties) statistics.ties.push_back({items, voters});
  return statistics;
}

TieCounter::TieCounter(const Statistics& statistics)
    : listings_of_(statistics.items()), bins_(2 * (statistics.items() + 1)) {
  const int m = statistics.items();
  const Group all = all_items(m);
  Group lacked;
  for (const auto& [items, voters] : statistics.ties) {
    const bool is_large = 2 * std::ssize(items) > m;
    lacked.clear();
    if (is_large) std::ranges::set_difference(all, items, std::back_inserter(lacked));
    for (const Item item : is_large ? lacked : items) listings_of_[item].push_back(int_size(listings_));
    listings_.push_back({is_large ? m + 1 : 0, 0, voters});
  }
  clear();
}

void TieCounter::change(Item item, int sign) {
  size_ += sign;
  for (const int l : listings_of_[item]) {
    Listing& listing = listings_[l];
    bins_[listing.bin] -= listing.voters;
    bins_[listing.bin += sign] += listing.voters;
  }
}

}  // namespace mallownet

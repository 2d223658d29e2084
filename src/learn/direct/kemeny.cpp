#include "learn/direct/steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "learn/candidate.hpp"
#include "support/sequences.hpp"
#include "work/costs.hpp"

namespace mallownet {
namespace {

constexpr int most_exact_items = 26;

// Expected counts are not whole numbers, so sums of margins carry rounding.
double tolerance_for(std::span<const double> margins) {
  double largest = 0;
  for (const double margin : margins) largest = std::max(largest, std::abs(margin));
  return 1e-10 * largest;
}

// An item's margin over any subset of a segment, as two look-ups.
class SubsetMargins {
 public:
  SubsetMargins(const Matrix& margins, std::span<const Item> segment)
      : low_bits_(int_size(segment) / 2),
        low_(sums(margins, segment, segment.first(low_bits_))),
        high_(sums(margins, segment, segment.subspan(low_bits_))) {}

  double over(int x, unsigned set) const {
    return low_[set & ((1U << low_bits_) - 1)][x] + high_[set >> low_bits_][x];
  }

 private:
  static Matrix sums(const Matrix& margins, std::span<const Item> segment, std::span<const Item> half) {
    Matrix table(std::size_t{1} << half.size(), segment.size());
    for (unsigned set = 1; set < 1U << half.size(); ++set)
      for (std::size_t x = 0; x < segment.size(); ++x)
        table[set][x] = table[set & (set - 1)][x] + margins[segment[x]][half[std::countr_zero(set)]];
    return table;
  }

  int low_bits_;
  Matrix low_;
  Matrix high_;
};

// A dynamic program over the set of items that end the order. In an optimum no item gains by moving to the
// very front or the very end, which leaves most sets unreached.
void solve_segment(const Matrix& margins, std::span<Item> segment, const Budget& budget) {
  const SubsetMargins margin(margins, segment);
  const double tolerance = tolerance_for(margins[segment.front()]) * segment.size();
  const unsigned all = (1U << segment.size()) - 1;
  std::vector<double> best(all + 1, -HUGE_VAL);
  best[0] = 0;
  for (unsigned set = 0; set < all; ++set) {
    if (set % 65536 == 0) budget.check();
    if (best[set] == -HUGE_VAL) continue;
    for (unsigned rest = all ^ set; rest != 0; rest &= rest - 1) {
      const int x = std::countr_zero(rest);
      const double gain = margin.over(x, set);
      if (gain >= -tolerance && margin.over(x, all ^ set) <= tolerance)
        best[set | 1U << x] = std::max(best[set | 1U << x], best[set] + gain);
    }
  }
  const Ranking items(segment.begin(), segment.end());
  unsigned set = all;
  for (Item& next : segment) {
    int x = 0;
    while ((set >> x & 1) == 0 || best[set ^ 1U << x] + margin.over(x, set ^ 1U << x) < best[set]) ++x;
    next = items[x];
    set ^= 1U << x;
  }
}

}  // namespace

Matrix margins_of(const Matrix& beats) {
  Matrix margins(beats.rows(), beats.rows());
  for (Item a = 0; a < beats.rows(); ++a)
    for (Item b = 0; b < beats.rows(); ++b) margins[a][b] = beats[a][b] - beats[b][a];
  return margins;
}

Ranking borda_order(const Matrix& beats) {
  const Matrix margins = margins_of(beats);
  return by_score(transformed(all_items(beats.rows()), [&](Item item) { return sum_of(margins[item]); }));
}

void descend_by_insertions(const Matrix& margins, Ranking& order, const Budget& budget) {
  const double tolerance = tolerance_for(margins.cells());
  const auto gain_of_passing = [&](Item item, int place, int step) {
    return -step * margins[item][order[place]];
  };
  while (move_each_item(order, margins.rows(), tolerance, gain_of_passing)) budget.check();
}

bool solve_segments(const Matrix& margins, Ranking& order, const Cost& limit, const Budget& budget) {
  const int m = int_size(order);
  bool is_solved = true;
  double seconds = limit.seconds;
  for (int first = 0, end = 1; first < m; first = end++) {
    for (int a = first; a < end; ++a)
      for (int b = end; b < m; ++b)
        if (margins[order[a]][order[b]] < 0) end = b + 1;
    const int size = end - first;
    if (size == 1) continue;
    const Cost cost{std::ldexp(size * costs::kemeny_step, size), std::ldexp(sizeof(double), size)};
    if (size > most_exact_items || !cost.fits({seconds, limit.memory_bytes})) {
      is_solved = false;
      continue;
    }
    solve_segment(margins, std::span(order).subspan(first, size), budget);
    seconds -= cost.seconds;
  }
  return is_solved;
}

}  // namespace mallownet

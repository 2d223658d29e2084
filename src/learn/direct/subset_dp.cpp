#include "learn/direct/steps.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "support/sequences.hpp"
#include "work/costs.hpp"
#include "work/parallel.hpp"

namespace mallownet {
namespace {

constexpr int most_items = 22;

using Set = unsigned;

// Computes histograms[S][n] = h_S(n), the number of grades that hold n items of the set S, for every S at
// once. Like a fast zeta transform, it makes one pass for each item. A row's index starts as the set of a
// grade's items. The pass for an item changes the meaning of that item's bit, from "the grade holds it" to "S
// holds it". If both hold it, n grows by 1.
Matrix subset_histograms(const Statistics& statistics) {
  const int m = statistics.items();
  Matrix histograms(Set{1} << m, m + 1);
  for (const auto& [items, voters] : statistics.ties) {
    Set grade = 0;
    for (const Item item : items) grade |= Set{1} << item;
    histograms[grade][0] += voters;
  }
  for (int item = 0; item < m; ++item)
    for (Set set = 0; set < Set{1} << m; ++set) {
      if ((set >> item & 1) != 0) continue;
      const std::span<double> without = histograms[set];
      const std::span<double> with = histograms[set | Set{1} << item];
      for (int n = item + 1; n >= 0; --n) {
        const double lacking = without[n];
        without[n] += with[n];
        with[n] = lacking + (n > 0 ? with[n - 1] : 0);
      }
    }
  return histograms;
}

class SubsetProgram {
 public:
  SubsetProgram(const Objective& objective, Family family)
      : objective_(objective), family_(family), subsets_(Set{1} << objective.items()) {
    if (!objective.statistics().ties.empty()) histograms_ = subset_histograms(objective.statistics());
  }

  // Needs all the smaller subsets.
  void solve(Set set, std::vector<Split>& splits) {
    static constexpr std::array<double, most_items + 1> no_ties{};
    Subset& subset = subsets_[set];
    const std::span<const double> histogram =
        histograms_.rows() > 0 ? histograms_[set] : std::span<const double>(no_ties);
    subset.items = objective_.summarise(histogram.first(std::popcount(set) + 1));
    subset.item = std::countr_zero(set);
    if (std::has_single_bit(set)) return;
    splits.clear();
    family_ == Family::tree ? list_all_splits(set, splits) : list_first_items(set, splits);
    objective_.choose_split(subset, splits);
  }

  Candidate result() const {
    Candidate tree = unfold(subsets_.back());
    if (family_ != Family::tree) tree.model = Model::generalized_mallows(tree.model.thetas());
    return tree;
  }

 private:
  struct Subset : Subtree {
    double comparisons = 0;  // This counts the pairs within the set, either way round.
  };

  double wins(Set winners, Item loser) const {
    double sum = 0;
    for (; winners != 0; winners &= winners - 1) sum += objective_.beats()[std::countr_zero(winners)][loser];
    return sum;
  }

  void list_first_items(Set set, std::vector<Split>& splits) const {
    for (Set rest = set; rest != 0; rest &= rest - 1) {
      const Set first = rest & -rest;
      splits.push_back({&subsets_[first], &subsets_[set ^ first], wins(set, std::countr_zero(first))});
    }
  }

  // The losses of a side to the whole set, less the comparisons within the side, are those to the other side.
  void list_all_splits(Set set, std::vector<Split>& splits) {
    std::array<double, most_items> losses{};
    for (Set rest = set; rest != 0; rest &= rest - 1)
      subsets_[set].comparisons += losses[std::countr_zero(rest)] = wins(set, std::countr_zero(rest));
    const Set choices = set & (set - 1);
    for (Set side = choices; side != 0; side = (side - 1) & choices) {
      const Subset& one = subsets_[side];
      const Subset& other = subsets_[set ^ side];
      double lost = -one.comparisons;
      for (Set rest = side; rest != 0; rest &= rest - 1) lost += losses[std::countr_zero(rest)];
      const double won = subsets_[set].comparisons - one.comparisons - other.comparisons - lost;
      splits.push_back(lost < won ? Split{&one, &other, lost} : Split{&other, &one, won});
    }
  }

  const Objective& objective_;
  Family family_;
  std::vector<Subset> subsets_;
  Matrix histograms_;
};

}  // namespace

Cost subset_cost(const Objective& objective, Family family) {
  const int m = objective.items();
  const double sets = std::exp2(m);
  const double splits = family == Family::tree ? std::pow(3, m) / 2 : m * sets / 2;
  const double set_bytes = objective.statistics().ties.empty() ? 0 : sizeof(ItemSet) + 24.0 * m;
  return {costs::subset_split * splits + costs::subset * sets,
          sets * (sizeof(Subtree) + sizeof(double) + set_bytes)};
}

std::optional<Candidate> best_over_subsets(const Objective& objective, Family family, const Cost& limit,
                                           const Budget& budget) {
  const int m = objective.items();

  if (m > most_items || !subset_cost(objective, family).fits(limit)) return std::nullopt;

  SubsetProgram program(objective, family);
  const Set sets = Set{1} << m;
  const Set share = 1024;
  for (int size = 1; size <= m; ++size)
    parallel_for((sets + share - 1) / share, [&](std::size_t s) {
      budget.check();
      std::vector<Split> splits;
      for (Set set = s * share; set < std::min<Set>(sets, (s + 1) * share); ++set)
        if (std::popcount(set) == size) program.solve(set, splits);
    });
  return program.result();
}

}  // namespace mallownet

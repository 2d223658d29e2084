#include "ranking/node_counts.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

#include "ranking/groups.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

// Counts the ranks seen so far that lie below a given one: a tree of prefix sums with wide nodes, since
// questions outnumber additions.
class RankCounter {
 public:
  explicit RankCounter(int ranks) {
    for (; ranks > 0; ranks >>= bits) levels_.emplace_back((ranks | mask) + 1);
  }

  void add(int rank) {
    for (std::vector<int>& level : levels_) {
      int* siblings = &level[rank & ~mask];
      for (int i = 0; i <= mask; ++i) siblings[i] += i > (rank & mask);
      rank >>= bits;
    }
  }

  int below(int rank) const {
    int count = 0;
    for (const std::vector<int>& level : levels_) {
      count += level[rank];
      rank >>= bits;
    }
    return count;
  }

 private:
  static constexpr int bits = 5;
  static constexpr int mask = (1 << bits) - 1;
  std::vector<std::vector<int>> levels_;
};

int count_inversions(std::span<const int> left, std::span<const int> right) {
  int count = 0;
  for (const int x : left)
    for (const int y : right) count += y < x;
  return count;
}

}  // namespace

std::vector<Tie> find_ties(const Model& model, const Chain& grades) {
  struct Member {
    const Group* grade = nullptr;  // Null for a grade's first item.
    int index = 0;
    int tie = 0;
  };
  std::vector<Member> members(model.size());
  int count = 0;
  for (const Group& grade : grades)
    for (int i = 1; i < std::ssize(grade); ++i) members[grade[i]] = {&grade, i, count++};

  std::vector<Tie> ties(count);
  std::vector<int> ancestors;  // Those that have the item on their right, from the root down.
  for (Item item = 1; item < model.size(); ++item) {
    while (!ancestors.empty() && model.node(ancestors.back()).last < item) ancestors.pop_back();
    ancestors.push_back(item - 1);
    const auto [grade, index, tie] = members[item];
    if (grade == nullptr) continue;
    const auto split = grade->begin() + index;
    const int node = *std::ranges::lower_bound(ancestors, split[-1]);
    const auto first = std::lower_bound(grade->begin(), split, model.node(node).first);
    const auto end = std::upper_bound(split, grade->end(), model.node(node).last);
    ties[tie] = {node, static_cast<int>(split - first), static_cast<int>(end - split)};
  }
  return ties;
}

// One sweep over the items. Each item of a node's smaller side asks how many items beat it, when the sweep
// enters the larger side and when it leaves. No item is on a smaller side more than log m times.
std::vector<double> node_inversions(const Model& model, const Ranking& ranking) {
  constexpr int small_node = 32;
  const int m = model.size();
  const std::vector<int> rank = places_in(ranking);
  const auto left_of = [&](int k) {
    return std::span(&rank[model.node(k).first], k + 1 - model.node(k).first);
  };
  const auto right_of = [&](int k) { return std::span(&rank[k + 1], model.node(k).last - k); };
  const auto left_is_smaller = [&](int k) { return left_of(k).size() <= right_of(k).size(); };

  std::vector<double> inversions(m - 1);
  struct Question {
    int node;
    int sign;
    int next;
  };
  std::vector<Question> questions;
  std::vector<int> asked_before(m + 1, -1);  // For each item, the head of a list of questions.
  const auto ask = [&](Item item, int node, int sign) {
    questions.push_back({node, sign, asked_before[item]});
    asked_before[item] = int_size(questions) - 1;
  };
  for (int k = 0; k + 1 < m; ++k) {
    const Model::Node& node = model.node(k);
    if (node.last - node.first < small_node) {
      inversions[k] = count_inversions(left_of(k), right_of(k));
      continue;
    }
    ask(k + 1, k, -1);
    ask(left_is_smaller(k) ? node.last + 1 : node.first, k, +1);
    if (!left_is_smaller(k)) inversions[k] = left_of(k).size() * right_of(k).size();
  }
  if (questions.empty()) return inversions;

  RankCounter seen(m);
  for (Item item = 0; item <= m; ++item) {
    for (int q = asked_before[item]; q >= 0; q = questions[q].next) {
      const int k = questions[q].node;
      std::int64_t beaten = 0;
      for (const int r : left_is_smaller(k) ? left_of(k) : right_of(k)) beaten += seen.below(r);
      inversions[k] += questions[q].sign * beaten;
    }
    if (item < m) seen.add(rank[item]);
  }
  return inversions;
}

}  // namespace mallownet

#include <algorithm>

#include "mallownet/compile.hpp"
#include "mallownet/error.hpp"
#include "support/sequences.hpp"

namespace mallownet {
namespace {

void expect(bool holds) {
  if (!holds)
    throw InputError(
        "the assignment stands for no ranking: it has probability 0, or belongs to another network");
}

// The two lists are neighbours in the reference, so any one item of each tells which is the left.
Ranking interleaved(const Ranking& a, const Ranking& b, const std::vector<int>& from_left) {
  expect(!a.empty() && !b.empty() && from_left.size() == a.size() + b.size());
  const Ranking& left = a[0] < b[0] ? a : b;
  const Ranking& right = a[0] < b[0] ? b : a;
  Ranking merged;
  int used = 0;
  for (const int count : from_left) {
    const auto right_used = std::ssize(merged) - used;
    expect((count == used + 1 && used < std::ssize(left)) ||
           (count == used && right_used < std::ssize(right)));
    merged.push_back(count > used ? left[used++] : right[right_used]);
  }
  return merged;
}

void select(Ranking& list, std::vector<Item> set) {
  expect(set.size() == list.size() + 1);
  std::erase_if(set, [&](Item item) { return contains(list, item); });
  expect(set.size() == 1);
  list.push_back(set[0]);
}

}  // namespace

Ranking replay(std::span<const Placement> placements, std::span<const int> assignment) {
  std::vector<Ranking> lists;
  const Ranking* reference = nullptr;  // This is the reference order of the voter's cluster.
  bool skips = false;
  for (const Placement& placement : placements) {
    std::vector<int> values;
    for (const Reading& reading : placement.readings) {
      expect(reading.variable < std::ssize(assignment));
      values.push_back(reading.offset + (reading.variable < 0 ? 0 : assignment[reading.variable]));
    }
    if (placement.kind == Placement::Kind::cluster) {
      expect(values.size() == 1 && placement.sets.size() == 1);
      skips = values[0] != 0;
      if (!skips) reference = placement.sets.data();
      continue;
    }
    if (skips) continue;
    if (placement.kind == Placement::Kind::open) {
      lists.emplace_back();
      continue;
    }
    expect(!lists.empty() && !values.empty() && values[0] >= 0);
    if (placement.kind == Placement::Kind::insert) {
      expect(values[0] <= std::ssize(lists.back()));
      lists.back().insert(lists.back().begin() + values[0], placement.item);
    } else if (placement.kind == Placement::Kind::select) {
      expect(values[0] < std::ssize(placement.sets));
      select(lists.back(), placement.sets[values[0]]);
    } else {
      expect(lists.size() >= 2);
      lists.end()[-2] = interleaved(lists.end()[-2], lists.back(), values);
      lists.pop_back();
    }
  }
  expect(lists.size() == 1);
  if (reference == nullptr) return lists[0];
  for (Item& item : lists[0]) expect(item < std::ssize(*reference)), item = (*reference)[item];
  return lists[0];
}

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

// Operations on whole ranges that C++20 lacks. Items, variables and places are counted in int.
namespace mallownet {

int int_size(const auto& range) { return static_cast<int>(std::size(range)); }

double sum_of(const auto& range) { return std::reduce(std::begin(range), std::end(range), 0.0); }

/// The first index of `value`, or the range's size if it is not there.
int index_in(const auto& range, const auto& value) {
  return static_cast<int>(std::ranges::find(range, value) - std::begin(range));
}

bool contains(const auto& range, const auto& value) { return index_in(range, value) < int_size(range); }

/// How many elements of a sorted range are less than `value`. That is its index, if it is there.
int count_less(const auto& sorted, const auto& value) {
  return static_cast<int>(std::ranges::lower_bound(sorted, value) - std::begin(sorted));
}

void append(auto& vector, const auto& more) { vector.insert(vector.end(), std::begin(more), std::end(more)); }

/// Sorts, and drops the repeats.
void sort_unique(auto& vector) {
  std::sort(vector.begin(), vector.end());
  vector.erase(std::unique(vector.begin(), vector.end()), vector.end());
}

/// The vector of function(element), in order. `function` may be a pointer to a member.
template <class Function>
auto transformed(const auto& range, const Function& function) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *std::begin(range)))>> result;
  result.reserve(std::size(range));
  for (const auto& element : range) result.push_back(std::invoke(function, element));
  return result;
}

/// The vector of table[index], for each of `indices`.
auto looked_up(const auto& table, const auto& indices) {
  return transformed(indices, [&](auto index) { return table[index]; });
}

}  // namespace mallownet

#pragma once

#include <fmt/format.h>

#include <cmath>

#include "fixtures/odd_names.hpp"
#include "mallownet/problem_file.hpp"

namespace mallownet::testing {

/// The first example of Kenig and Kimelfeld.
inline Problem example() { return parse_problem("items = 5\nphi = 0.5\nevidence = '1>4, 3>2'"); }
inline const double example_log_probability = std::log(88.0 / 315);

/// The reference reversed, whose probability is far below the range of a double.
inline Problem reversal() {
  std::string evidence = "30";
  for (int item = 29; item > 0; --item) evidence += fmt::format(" > {}", item);
  return parse_problem(fmt::format("items = 30\nphi = 0.1\nevidence = '{}'", evidence));
}

/// Its 435 inversions, over the product of (1 - phi^n) / (1 - phi).
inline double reversal_log_probability() {
  double value = 435 * std::log(0.1);
  for (int n = 1; n <= 30; ++n) value -= std::log((1 - std::pow(0.1, n)) / 0.9);
  return value;
}

inline Problem odd_problem() {
  const int items = static_cast<int>(odd_names.size());
  std::vector<Chain> chains;
  for (Item item = 0; item + 1 < items; item += 2) chains.push_back({{item + 1}, {item}});
  return {Model::mallows(items, 0.5).with_names(odd_names), PartialOrder(items, chains)};
}

}  // namespace mallownet::testing

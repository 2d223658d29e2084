#pragma once

#include <doctest/doctest.h>

#include "fixtures/random_problems.hpp"
#include "sweep/insertion/insertion.hpp"
#include "sweep/selection/selection.hpp"

// What the tests of the sweeps share.
namespace mallownet::brute_force {

template <class Answer>
Answer run(const Model& model, const Job<Answer>& job, double memory_bytes = 4e9) {
  return job.run(model, Budget({.memory_bytes = memory_bytes}));
}

inline double largest_difference(const Matrix& a, const Matrix& b) {
  REQUIRE(a.cells().size() == b.cells().size());
  double largest = 0;
  for (std::size_t i = 0; i < a.cells().size(); ++i) {
    const double difference = std::abs(a.cells()[i] - b.cells()[i]);
    largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

}  // namespace mallownet::brute_force

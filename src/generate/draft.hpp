#pragma once

#include <optional>

#include "mallownet/compare.hpp"
#include "mallownet/suite.hpp"

namespace mallownet {

/// One problem of a suite, before its files.
struct Draft {
  std::string family;
  int size;
  std::uint64_t index;
  Problem problem;
  CompileOptions compile;
  WidthReport width{};  ///< These two are known once it has been graded.
  double file_bytes = 0;
  bool shares_step = false;

  Compiled compiled(const Resources& resources) const {
    return for_outside_solvers(mallownet::compile(problem, compile, resources));
  }
};

/// The options' problem of this number. Under "all" the number picks the family.
Draft draft_problem(const SuiteOptions& options, std::uint64_t index, int items, int size);
std::string family_at(const SuiteOptions& options, std::uint64_t index);

/// What each answer may spend.
Cost answer_limit(const SuiteOptions& options, const Resources& resources);

/// The figures that `width` gives by default.
inline WidthReport measured(const Compiled& compiled) {
  return measure_width(compiled.network, {compiled.sweep_order});
}

/// The problems of a graded suite, easiest first.
std::vector<Draft> draft_graded(const SuiteOptions& options, const Resources& resources);

/// The assignment of a full network of a Mallows model that stands for the ranking.
std::vector<int> assignment_for(const Compiled& compiled, const Ranking& ranking, const Resources& resources);

}  // namespace mallownet

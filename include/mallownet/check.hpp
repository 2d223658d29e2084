#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mallownet/engines.hpp"

namespace mallownet {

struct CheckOptions {
  CompileOptions compile{};
  std::filesystem::path network{};  ///< A file to check, instead of fresh exports in every format.
  std::vector<Engine> engines{};
  double engine_seconds = 60;
  bool asks_installed = false;  ///< Also asks each other engine that is installed.
};

enum class Outcome { reference, agrees, differs, missing, timed_out, failed, out_of_reach };

std::string_view name_of(Outcome outcome);

/// One way of computing ln P(evidence), or one further test of the file.
struct Finding {
  std::string source;
  Outcome outcome;
  std::optional<double> log_probability{};
  std::optional<double> difference{};  ///< From the reference.
  double seconds = 0;
  std::string note{};
};

struct CheckSummary {
  std::vector<Finding> findings;  ///< The first is the reference: the direct sweep, which reads no network.
  /// No table joins two hidden variables, so the network all but states its answer, and agreement proves
  /// little.
  bool bare_product = false;

  bool has(Outcome outcome) const;
  /// Nothing differs, and every engine gave a value.
  bool agree() const;
};

/// Exports the problem, reads the files back and solves them. Throws LimitError if the reference is out of
/// reach, or the file is for our solver and no engine was asked for: there would be nothing to compare.
CheckSummary check(const Problem& problem, const CheckOptions& options = {}, const Resources& resources = {});

}  // namespace mallownet

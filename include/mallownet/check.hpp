#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/compile.hpp"
#include "mallownet/resources.hpp"

namespace mallownet {

/// An outside solver. The programs toulbar2, merlin and python3 are looked for on the PATH, unless
/// MALLOWNET_TOULBAR2, MALLOWNET_MERLIN or MALLOWNET_PYTHON names another.
enum class Engine { toulbar2, merlin, pyagrum, pgmpy };

std::string_view name_of(Engine engine);

/// The command for toulbar2 or Merlin, with the program's plain name first.
std::vector<std::string> solver_command(Engine engine, const std::filesystem::path& network);

/// A program for pyAgrum or pgmpy that loads an XMLBIF file, applies its manifest's evidence, and prints
/// ln P(evidence) and each query's marginal.
std::string python_lines(Engine engine, const std::filesystem::path& network);

/// Whether the solver reads a file of this name correctly.
bool reads(Engine engine, const std::filesystem::path& network);

struct CheckOptions {
  CompileOptions compile{};
  std::filesystem::path network{};  ///< A file to check, instead of fresh exports in every format.
  std::vector<Engine> engines{};
  double engine_seconds = 60;
};

enum class Outcome { reference, agrees, differs, missing, timed_out, failed, out_of_reach };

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

  bool has(Outcome outcome) const;
  /// Nothing differs, and every engine gave a value.
  bool agree() const;
};

/// Exports the problem, reads the files back and solves them. Throws LimitError if the reference is out of
/// reach, or the file is for our solver and no engine was asked for: there would be nothing to compare.
CheckSummary check(const Problem& problem, const CheckOptions& options = {}, const Resources& resources = {});

}  // namespace mallownet

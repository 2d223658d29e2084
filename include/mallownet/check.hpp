#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mallownet/engines.hpp"
#include "mallownet/solve.hpp"

namespace mallownet {

/// `out_of_reach` is past a limit of ours, and `skipped` is a task that the engine or the network lacks.
enum class Outcome { reference, agrees, differs, missing, timed_out, failed, out_of_reach, skipped };

std::string_view name_of(Outcome outcome);

/// One answer to one task, or one further test of a file.
struct Finding {
  std::string source;
  Outcome outcome;
  std::optional<double> log_probability{};  ///< Of the evidence, together with the states of an MPE or MMAP.
  std::optional<double> difference{};  ///< From the reference: in that logarithm, or the most in a marginal.
  double seconds = 0;
  std::string note{};
  Task task = Task::probability;
  std::string file{};
};

struct CheckSummary {
  /// For one problem, the first is the reference: the direct sweep, which reads no network.
  std::vector<Finding> findings;
  /// No table joins two hidden variables, so the network all but states its answer, and agreement proves
  /// little.
  bool bare_product = false;

  bool has(Outcome outcome) const;
  /// Something was compared, nothing differs, and no engine failed or timed out. For one problem, no engine
  /// was skipped either.
  bool agree() const;
};

struct CheckOptions {
  CompileOptions compile{};
  std::filesystem::path network{};  ///< A file to check, instead of fresh exports in every format.
  std::vector<Engine> engines{};
  double engine_seconds = 60;
  bool asks_installed = false;  ///< Also asks each other engine that is installed.
  /// Further solvers, which are started without a shell. {uai}, {evid}, {query}, {task} and {result} stand
  /// for paths and the task. Each gives the UAI result format, in {result} or else on standard output.
  std::vector<std::string> engine_commands{};
  double tolerance = 1e-3;  ///< For those: on ln P, and on each probability of a marginal.
  /// By default it is PR, and for one problem also the marginals of its queries.
  std::optional<Task> task{};
  std::function<void(const CheckSummary&)> on_finding{};  ///< Called as each finding is added.
};

/// Exports the problem, reads the files back and solves them. Throws LimitError if the reference is out of
/// reach, or the file is for our solver and no engine was asked for: there would be nothing to compare.
CheckSummary check(const Problem& problem, const CheckOptions& options = {}, const Resources& resources = {});

/// A network file, or else a problem to export.
struct CheckCase {
  std::string name;
  std::filesystem::path network{};
  std::optional<Problem> problem{};
  CompileOptions compile{};
};

/// A finding for each case and engine, or for our junction tree if no engine is named. A network's reference
/// is the answer that is stored beside it, as in x.uai.PR, or else that of its manifest's problem. What goes
/// wrong with one case is a finding, and the others still run. The options' `compile` and `network` are
/// unused.
CheckSummary check(std::span<const CheckCase> cases, const CheckOptions& options = {},
                   const Resources& resources = {});

}  // namespace mallownet

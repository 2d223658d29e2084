#pragma once

#include <array>
#include <map>
#include <optional>

#include "mallownet/check.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"

// How to run an outside solver. A built-in one and a user's differ only in their row of this table.
namespace mallownet {

struct Solver {
  std::string name;
  std::array<std::string, 4> commands;  ///< With placeholders, by task. It is empty for a task that it lacks.
  double tolerance;                     ///< On ln P, from the digits that it prints.
  std::optional<Engine> engine{};       ///< Empty for a user's command.
  const char* program_variable = "";    ///< In the environment. It names another program for the first word.
  bool rescalable = false;  ///< It works in plain doubles, and takes tables that are scaled to stay in range.
  std::string extension = ".uai";  ///< Of the format that it reads correctly.
};

/// In the order of Engine. One that reads a second format has a further row at the end.
std::span<const Solver> built_in_solvers();

/// Splits a command at blanks, with quotes and backslashes as in a shell, and fills in its placeholders. A
/// value is never split, and nothing else is expanded.
std::vector<std::string> command_words(std::string_view command,
                                       const std::map<std::string, std::string>& placeholders);

/// Why there is no answer to compare.
struct NoAnswer : InputError {
  NoAnswer(Outcome how, const std::string& why) : InputError(why), outcome(how) {}
  Outcome outcome;
};

/// Runs the solver on `file`, which holds `loaded` in the solver's format, and returns its answer for the
/// file as it stands. It adds the time that it takes to `seconds`, up to `time_limit`. Throws InputError.
Solution ask(const Solver& solver, Task task, const std::filesystem::path& file, const LoadedNetwork& loaded,
             double time_limit, double& seconds, const Resources& resources);

}  // namespace mallownet

#pragma once

#include <string>
#include <vector>

namespace mallownet {

struct ProgramRun {
  enum class Ending { exited, missing, timed_out, crashed };

  Ending ending = Ending::missing;
  int status = 0;  ///< The exit status, or the signal that it crashed with.
  std::string output{};
  std::string errors{};
  double seconds = 0;

  bool succeeded() const { return ending == Ending::exited && status == 0; }
  /// "exit status 1: ...", with the last line that it printed.
  std::string failure() const;
};

/// Starts words[0], looked for on the PATH, without a shell. It is killed after `seconds`.
ProgramRun run_program(const std::vector<std::string>& words, double seconds);

/// The word as a POSIX shell needs it, for a command that the user is to type.
std::string shell_word(const std::string& word);

}  // namespace mallownet

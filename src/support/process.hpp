#pragma once

#include <string>
#include <vector>

#include "mallownet/resources.hpp"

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

/// Starts words[0], looked for on the PATH, without a shell. It is killed after `seconds`. However it or this
/// process ends, so does everything that it has started.
ProgramRun run_program(std::vector<std::string> words, double seconds, const Budget& budget = Budget());

}  // namespace mallownet

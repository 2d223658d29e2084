#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/commands/command.hpp"

namespace mallownet::cli {

/// A command with all its options: its own, and those that every command has.
class Invocation {
 public:
  explicit Invocation(Command& command);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  const Options& options() const { return options_; }
  Status run(std::span<const std::string> arguments);

 private:
  Command& command_;
  Options options_;
  Context context_;
  Bytes memory_{context_.resources.memory_bytes};
  std::optional<int> threads_;
  bool help_ = false;
};

// Everything that describes the program, made from the commands' own declarations.

std::string program_help();
std::string command_help(const Description& description, const Options& options);
std::string man_page();
std::string bash_completion();

}  // namespace mallownet::cli

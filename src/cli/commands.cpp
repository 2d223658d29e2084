#include "cli/commands.hpp"

namespace mallownet::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Networks

  // Answers about one problem

  // Data sets

  return commands;
}

}  // namespace mallownet::cli

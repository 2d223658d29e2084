#include "cli/commands.hpp"

namespace mallownet::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Networks
  commands.push_back(export_command());
  commands.push_back(width_command());
  commands.push_back(solve_command());
  commands.push_back(check_command());
  commands.push_back(decode_command());

  // Answers about one problem

  // Data sets

  return commands;
}

}  // namespace mallownet::cli

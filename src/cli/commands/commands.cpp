#include "cli/commands/commands.hpp"

namespace mallownet::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // Networks
  commands.push_back(export_command());
  commands.push_back(width_command());
  commands.push_back(solve_command());
  commands.push_back(check_command());
  commands.push_back(decode_command());
  commands.push_back(generate_command());

  // Answers about one problem
  commands.push_back(prob_command());
  commands.push_back(marginals_command());
  commands.push_back(sample_command());
  commands.push_back(mode_command());

  // Data sets
  commands.push_back(score_command());
  commands.push_back(fit_command());

  return commands;
}

}  // namespace mallownet::cli

#pragma once

#include <memory>
#include <vector>

#include "cli/commands/command.hpp"

// Each is defined in the file of its name, and listed in commands.cpp.
namespace mallownet::cli {

std::unique_ptr<Command> export_command();
std::unique_ptr<Command> width_command();
std::unique_ptr<Command> solve_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> decode_command();
std::unique_ptr<Command> generate_command();
std::unique_ptr<Command> prob_command();
std::unique_ptr<Command> marginals_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> mode_command();
std::unique_ptr<Command> score_command();
std::unique_ptr<Command> fit_command();

/// In the order of --help.
std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace mallownet::cli

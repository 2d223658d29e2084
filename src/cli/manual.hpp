#pragma once

#include <string>

#include "cli/commands/command.hpp"

// Everything that describes the program, made from the commands' own declarations.
namespace mallownet::cli {

std::string program_help();
std::string command_help(const Description& description, const Options& options);
std::string man_page();
std::string bash_completion();

}  // namespace mallownet::cli

#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/options/options.hpp"
#include "mallownet/resources.hpp"

namespace mallownet::cli {

/// A command returns the first two. For the others it throws InputError or LimitError.
enum class Status { done = 0, disagreement = 1, bad_input = 2, past_limit = 3, internal_error = 70 };

struct Description {
  std::string name;
  std::string summary;  ///< One line, without a full stop.
  std::string details;  ///< A short paragraph, or nothing.
  std::vector<std::string>
      examples;  ///< Whole command lines. The tests run them in order, in an empty folder.
};

/// What the options that every command has came to.
struct Context {
  bool json = false;
  /// Holds --memory. Its `progress` draws the bar, which erases itself when told 1 and before `print`.
  Resources resources;
  std::vector<std::filesystem::path> inputs;  ///< For OutputFiles.
  std::vector<std::string> arguments;         ///< As they were typed after the command.
};

/// A subcommand. Its members hold its options' values. --json, --memory and --threads are declared for it.
class Command {
 public:
  virtual ~Command() = default;

  virtual Description describe() const = 0;
  virtual void declare(Options& options) = 0;
  virtual Status run(const Context& context) = 0;
};

// Each is defined in the file of its name.
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> show_command();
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
std::unique_ptr<Command> predict_command();

/// In the order of --help: networks, answers about one problem, and data sets.
inline auto all_commands() {
  return std::array{export_command(),    show_command(),   width_command(),    solve_command(),
                    check_command(),     decode_command(), generate_command(), prob_command(),
                    marginals_command(), sample_command(), mode_command(),     score_command(),
                    fit_command(),       predict_command()};
}

}  // namespace mallownet::cli

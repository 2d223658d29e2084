#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "mallownet/requests.hpp"

namespace mallownet::cli {

enum class Status { done = 0, disagreement = 1, bad_input = 2, past_limit = 3, internal_error = 70 };

class Invocation;

struct Command {
  std::string_view name;
  std::string_view summary;   ///< One line, without a full stop.
  std::string_view details;   ///< A short paragraph.
  std::string_view examples;  ///< Whole command lines. The tests run them in order, in an empty folder.
  /// Declares the command's options, calls `parse`, and does the work. It fails by InputError or LimitError.
  void (*run)(Invocation&);
};

// Each is defined in the file of its name.
extern const Command export_command, show_command, width_command, solve_command, check_command,
    decode_command, generate_command, prob_command, marginals_command, sample_command, mode_command,
    score_command, fit_command, predict_command;

/// In the order of --help: networks, answers about one problem, and data sets.
inline constexpr const Command* all_commands[] = {
    &export_command, &show_command,     &width_command, &solve_command,     &check_command,
    &decode_command, &generate_command, &prob_command,  &marginals_command, &sample_command,
    &mode_command,   &score_command,    &fit_command,   &predict_command};

/// One run of a command, with its options.
class Invocation : public Options {
 public:
  Invocation(const Command& command, std::span<const std::string> words)
      : arguments(words), command_(command) {}

  /// Runs the command, and then prints the library's notes. Returns false if only help was asked for. The
  /// options can be read afterwards, but their variables are gone.
  bool run();

  /// Declares a file that the command reads, as an argument.
  Option& add_input(std::string_view name, std::string& path, std::string help, bool is_required = true);
  /// Declares -o, which takes several files. `parse` refuses one that cannot be written. If one is standard
  /// output, the command's report goes to standard error.
  Option& add_outputs(std::string help);
  /// Adds the options that every command has, and gives each option its values from the arguments.
  void parse();

  /// Writes all the outputs, or none. The writer is told each one's extension. Unless this is the final
  /// version, it leaves out a stream such as standard output, which cannot be written again.
  void write_outputs(const std::function<void(std::ostream&, const std::string&)>& writer,
                     bool is_final = true) const;

  std::span<const std::string> arguments;  ///< As they were typed after the command.
  bool json = false;
  Resources resources;
  std::vector<std::filesystem::path> inputs;  ///< No output may replace one.
  std::vector<std::filesystem::path> outputs;
  Status status = Status::done;

 private:
  struct HelpRequested {};
  using Words = std::vector<std::pair<Option*, std::string>>;

  Words split_arguments();
  Option& option_for(const std::string& flag);

  const Command& command_;
  std::optional<ThreadLimit> threads_;
};

/// With its point, in lower case.
std::string extension_of(const std::filesystem::path& path);

inline bool is_argument(const Option& option) { return option.name[0] < 'a'; }

// Everything that describes the program is made from the commands' own declarations.

std::string program_help();
std::string command_help(const Command& command, const Options& options);
std::string man_page();
std::string bash_completion();

}  // namespace mallownet::cli

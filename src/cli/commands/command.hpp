#pragma once

#include <filesystem>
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
};

/// A subcommand. Its members hold its options' values. --json, --memory and --threads are declared for it.
class Command {
 public:
  virtual ~Command() = default;

  virtual Description describe() const = 0;
  virtual void declare(Options& options) = 0;
  virtual Status run(const Context& context) = 0;
};

}  // namespace mallownet::cli

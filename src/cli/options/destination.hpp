#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "cli/commands/command.hpp"

namespace mallownet::cli {

/// -o and --format, for a command with one result in several formats.
class Destination {
 public:
  struct Format {
    std::string name;
    std::string extension;
  };

  /// The first is the default.
  explicit Destination(std::vector<Format> formats) : formats_(std::move(formats)) {}

  void declare(Options& options, std::string format_help);
  /// The format's name. Call it before the work, since it refuses a file that cannot be written.
  std::string choose_format(const Context& context) const;
  const std::string& path() const { return path_; }
  /// To the file, or else to standard output.
  void write(const Context& context, const std::function<void(std::ostream&)>& writer) const;

 private:
  std::vector<Format> formats_;
  std::string format_;
  std::string path_ = "-";
};

}  // namespace mallownet::cli

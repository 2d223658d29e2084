#pragma once

#include <functional>
#include <iosfwd>

#include "cli/invocation.hpp"

namespace mallownet::cli {

/// -o and --format, for a command with one result in several formats.
class Destination {
 public:
  /// Each format has a name and an extension. The first is the default.
  using Formats = std::vector<std::pair<std::string, std::string>>;

  explicit Destination(Invocation& call, std::string help = "The format of the result. table is the default",
                       Formats formats = {{"table", ".txt"}, {"csv", ".csv"}, {"json", ".json"}});

  /// The format's name. Call it before the work, since it refuses a file that cannot be written.
  std::string format() const;
  const std::string& path() const { return path_; }
  void write(const std::function<void(std::ostream&)>& writer) const;

 private:
  const Invocation& call_;
  Formats formats_;
  std::string format_;
  std::string path_ = "-";
};

}  // namespace mallownet::cli

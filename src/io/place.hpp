#pragma once

#include <string>
#include <string_view>

#include "mallownet/error.hpp"

namespace mallownet {

/// Where input came from, for messages: a file and a line, or a flag.
struct Place {
  std::string source;
  int line = 0;

  std::string text() const { return line > 0 ? source + ':' + std::to_string(line) : source; }
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(text().append(": ").append(cause));
  }
};

}  // namespace mallownet

#pragma once

#include <algorithm>
#include <string_view>

namespace mallownet {

/// Takes the first line off `text`, and returns it with its ending: LF, CRLF or CR.
inline std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  const std::string_view line = text.substr(0, length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

}  // namespace mallownet

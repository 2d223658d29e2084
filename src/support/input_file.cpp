#include "support/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "mallownet/error.hpp"
#include "support/text.hpp"

namespace mallownet {

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (in) in.peek();  // A folder opens, and fails only now.
  if (in.fail()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return in;
}

std::string read_file(const std::filesystem::path& path, double max_bytes) {
  const auto require_size = [&](double bytes) {
    if (bytes > max_bytes)
      throw LimitError(
          fmt::format("{}: the file is past the limit of {}", path.string(), show_bytes(max_bytes)));
  };
  std::ifstream in = open_file(path);

  std::string text;
  std::error_code is_stream;
  if (const auto size = std::filesystem::file_size(path, is_stream); !is_stream) {
    require_size(size);
    text.reserve(size);
  }
  char block[1 << 16];
  while (const std::size_t length = in.read(block, sizeof block).gcount()) {
    require_size(text.size() + length);
    text.append(block, length);
  }
  if (in.bad()) Place{path.string()}.fail("the file cannot be read");
  if (constexpr std::string_view mark = "\uFEFF"; text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

std::string as_text(std::string_view bytes, std::string_view source) {
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0, number = 1; at < bytes.size(); ++number) {
    const std::string_view line = bytes.substr(at, std::min(bytes.find('\n', at), bytes.size()) + 1 - at);
    const auto line_text = line.find('\0') == line.npos ? composed(line) : std::nullopt;
    if (!line_text)
      Place{std::string(source), static_cast<int>(number)}.fail(
          "this is not UTF-8 text; save the file as UTF-8");
    text += *line_text;
    at += line.size();
  }
  return text;
}

}  // namespace mallownet

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mallownet {

/// The file's bytes, without a UTF-8 byte order mark. Throws InputError if it cannot be read, and LimitError
/// if it is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, double max_bytes = 1e9);

/// Throws InputError, which names the line, unless the text is UTF-8 without a null character.
void require_utf8(std::string_view text, std::string_view source);

}  // namespace mallownet

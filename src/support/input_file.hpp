#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace mallownet {

/// For a file that is too large to hold. Throws InputError if it cannot be read.
std::ifstream open_file(const std::filesystem::path& path);

/// The file's bytes, without a UTF-8 byte order mark. Throws InputError if it cannot be read, and LimitError
/// if it is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, double max_bytes = 1e9);

/// The bytes with their accents composed. Throws InputError, which names the line, unless they are UTF-8
/// without a null character.
std::string as_text(std::string_view bytes, std::string_view source);

}  // namespace mallownet

#pragma once

#include <filesystem>
#include <fstream>

namespace mallownet {

/// For a file that is too large to hold. Throws InputError if it cannot be read.
std::ifstream open_file(const std::filesystem::path& path);

}  // namespace mallownet

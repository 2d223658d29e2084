#include "support/input_stream.hpp"

#include <fmt/format.h>

#include <cstring>

#include "mallownet/error.hpp"

namespace mallownet {

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (in) in.peek();  // A folder opens, and fails only now.
  if (in.fail()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return in;
}

}  // namespace mallownet

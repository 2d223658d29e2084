#pragma once

#include <sstream>
#include <string>

#include "mallownet/formats.hpp"

namespace mallownet::test {

inline std::string written(decltype(write_uai) write, const Network& network) {
  std::ostringstream out;
  write(out, network, {});
  return out.str();
}

inline std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace mallownet::test

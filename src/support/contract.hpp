#pragma once

#include <stdexcept>

namespace mallownet {

/// Misuse of the API is std::invalid_argument, unlike a fault in a user's input.
inline void misuse_if(bool is_misuse, const char* message) {
  if (is_misuse) throw std::invalid_argument(message);
}

}  // namespace mallownet

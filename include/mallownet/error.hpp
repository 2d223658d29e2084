#pragma once

#include <stdexcept>

namespace mallownet {

/// A file, flag or text that the user can mend. The message names the place and the cause.
/// Misuse of the API throws std::invalid_argument instead.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Valid input that needs more size, memory or time than allowed. The message gives the predicted need.
struct LimitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace mallownet

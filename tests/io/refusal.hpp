#pragma once

#include <doctest/doctest.h>

#include <string>

#include "mallownet/error.hpp"

namespace mallownet::testing {

/// Checks that `work` throws an Error whose message holds `cause`.
template <class Error = InputError, class Work>
void check_refusal(Work work, const std::string& cause) {
  std::string message = "nothing was thrown";
  try {
    work();
  } catch (const Error& error) {
    message = error.what();
  }
  INFO("expected: ", cause, "\nmessage: ", message);
  CHECK(message.find(cause) != std::string::npos);
}

}  // namespace mallownet::testing

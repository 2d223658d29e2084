#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options/options.hpp"

namespace mallownet::cli {

/// The values that were typed for each option, in the order of options.all(). Throws InputError.
std::vector<std::vector<std::string>> split_arguments(const Options& options,
                                                      std::span<const std::string> arguments,
                                                      const std::string& command);

}  // namespace mallownet::cli

#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options/options.hpp"
#include "mallownet/dataset_file.hpp"

namespace mallownet::cli {

/// Declares the options that say how to read a data set.
void declare_dataset_options(Options& options, DatasetOptions& target);

/// The flags that state those options.
std::vector<std::string> flags_for(const DatasetOptions& options);

/// The message with its advice, the file's columns, and the command that most likely reads the file.
/// `command` is what was typed after the program's name.
std::string explain(const ReadingError& error, std::span<const std::string> command);

}  // namespace mallownet::cli

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mallownet/export.hpp"

// Benchmark sets for outside solvers: generated problems, their networks, and their exact answers.
namespace mallownet {

struct SuiteOptions {
  std::string family;  ///< With `items` and `size`, as generate_problem takes them.
  int items = 0;
  int size = 0;
  int count = 1;
  std::uint64_t seed = 1;
  /// The size limit covers all the networks together.
  ExportOptions networks{.compile = {.encoding = Encoding::insertion}};
  double answer_seconds = 10;  ///< A problem whose exact answer is predicted to take longer gets none.
};

struct SuiteEntry {
  std::string name;  ///< Its files are NAME.toml, NAME.uai, NAME.uai.evid, NAME.uai.json and NAME.uai.PR.
  double phi;
  WidthReport width;
  double file_bytes;  ///< Of NAME.uai.
  std::optional<double> log_probability;
};

/// Creates the folder if need be. All files appear, or none does. They are added to the folder's index.csv.
std::vector<SuiteEntry> write_suite(const std::filesystem::path& folder, const SuiteOptions& options,
                                    const Resources& resources = {});

}  // namespace mallownet

#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mallownet/export.hpp"

// Benchmark sets for outside solvers: generated problems, their networks, and their exact answers.
namespace mallownet {

struct CellRange {
  double low;
  double high;
};

struct SuiteOptions {
  std::string family;  ///< With `items` and `size`, as generate_problem takes them. "all" takes each in turn.
  int items = 0;
  int size = 0;
  int count = 1;
  std::uint64_t seed = 1;
  /// The size limit covers all the networks together.
  ExportOptions networks{.compile = {.encoding = Encoding::insertion}};
  /// An answer that is predicted to take longer is left out. By default 10, or 1 in a graded suite.
  std::optional<double> answer_seconds{};
  std::optional<double> phi{};  ///< Otherwise each problem draws its own.
  /// Makes it a graded suite: one problem for each of `count` equal steps of this range on a logarithmic
  /// scale, each with a rank query, a pair query and exact answers. `items` and `size` are drawn too, where
  /// they are 0.
  std::optional<CellRange> cells{};
  double max_bytes = HUGE_VAL;  ///< Of all the .uai files together.
  bool dry_run = false;         ///< Nothing is solved or written.
};

/// The variables whose marginals are known.
enum class Answered { none, queries, all };

std::string_view name_of(Answered answered);

struct SuiteEntry {
  std::string name;  ///< Its files are NAME.toml, NAME.uai, and the others that start with NAME.uai.
  std::string family;
  int items;
  int size;
  double phi;
  Encoding encoding;
  WidthReport width;  ///< As measure_width gives it by default.
  double file_bytes;  ///< Of NAME.uai. In a dry run of a suite that is not graded, the least that it can be.
  std::optional<double> log_probability{};
  Answered marginals = Answered::none;
  std::optional<double> log_mpe{};   ///< ln P(evidence, the likeliest assignment).
  std::optional<double> log_mmap{};  ///< ln P(evidence, the likeliest joint state of the queries).
  double log_scale = 0;              ///< Add it to a logarithm from the file, to get those above.
  bool underflows = false;           ///< The file's total is below the range of doubles.
  bool in_reach = false;             ///< Whether ln P is known, or in a dry run would be.
};

/// Creates the folder if need be. All files appear, or none does. They are added to the folder's index.csv.
/// Throws InputError rather than replace another network, and LimitError if no problem is found for some step
/// of a graded suite and none from another can stand in.
std::vector<SuiteEntry> write_suite(const std::filesystem::path& folder, const SuiteOptions& options,
                                    const Resources& resources = {});

}  // namespace mallownet

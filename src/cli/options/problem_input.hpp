#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options/options.hpp"
#include "mallownet/dataset_file.hpp"
#include "mallownet/problem.hpp"

namespace mallownet::cli {

/// A value of an option is one name if there is such an item, and else a list of names.
std::vector<Item> items_named(std::span<const std::string> values, const ItemNames& names,
                              const std::string& flag);

/// A data set over a model's items.
struct Population {
  Model model;
  Dataset data;
};

/// The PROBLEM argument: a file, flags, both, or DATA --model FILE with --voter or --row.
class ProblemInput {
 public:
  /// Declare it before the command's own options. The help says what the positional argument may be.
  void declare(Options& options, std::string help = "A problem file, or a data set with --model");
  /// For a command that only takes whole data sets: DATA and its model, without --evidence.
  void declare_population(Options& options);

  /// The positional argument. Empty if the problem is all flags.
  const std::string& path() const { return path_; }
  /// The same options on another file.
  ProblemInput with_path(std::string path) const {
    ProblemInput input = *this;
    input.path_ = std::move(path);
    return input;
  }
  /// Whether it is a data set with no voter picked. `load` refuses that, and `load_population` reads it.
  bool is_population() const;
  bool is_problem() const { return !is_dataset(); }

  /// Whether a flag states a model or evidence.
  bool has_flags() const;

  Problem load() const;
  /// Under --voter or --row it holds that row alone.
  Population load_population() const;
  /// The same, or else a problem as a single voter.
  Population load_voters() const;

 private:
  void declare_model(Options& options);
  void declare_rows(Options& options);
  bool is_dataset() const;
  bool picks_row() const { return dataset_options_.voter || dataset_options_.row; }
  Problem load_with_flags(const std::string& file) const;

  std::string path_;
  std::string model_path_;
  std::optional<std::string> items_, reference_, tree_, phi_, theta_, norm_phi_, noise_;
  std::vector<std::string> evidence_, certain_;

  DatasetOptions dataset_options_;
};

}  // namespace mallownet::cli

#pragma once

#include "cli/invocation.hpp"

// What commands read, and what they say about it.
namespace mallownet::cli {

/// A data set over a model's items.
struct Population {
  Model model;
  Dataset data;
};

/// The argument that states a problem: a file, flags, both, or DATA --model FILE with --voter or --row.
class ProblemInput {
 public:
  /// Declares its options. The help says what the argument may be.
  explicit ProblemInput(Invocation& call, std::string help = "A problem file, or a data set with --model",
                        std::string_view name = "PROBLEM");

  std::string path;  ///< It is empty if the problem is all flags.

  /// Parses the command line, on which more files and folders may follow the argument. Returns them all.
  std::vector<std::filesystem::path> parse_with_more();

  bool is_dataset() const;
  /// Whether it is a data set with no voter picked. `load` refuses that.
  bool is_population() const { return is_dataset() && !reading_.voter && !reading_.row; }
  /// Throws InputError if flags describe a problem or a layout, which a network in a file cannot take.
  void require_as_it_stands(const NetworkRequest& network) const;

  Problem load() const;
  /// Under --voter or --row it holds that row alone.
  Population load_population() const;

 private:
  Invocation& call_;
  std::string model_path_;
  ProblemKeys keys_;
  DatasetOptions reading_;
};

/// Reads a data set, over a model's items unless that is null, and says how it was read.
Dataset load_dataset(const std::string& path, const Model* model, DatasetOptions reading);

/// Says which evidence a network file got, or that none was found. Returns the same facts for JSON.
Record note_evidence(const LoadedNetwork& loaded);

}  // namespace mallownet::cli

#pragma once

#include <filesystem>
#include <vector>

#include "mallownet/compile.hpp"
#include "mallownet/dataset.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/output_files.hpp"
#include "mallownet/treewidth.hpp"

namespace mallownet {

/// What a .dot or .svg output shows. `meanings` is the network, with each variable described.
enum class Drawing { network, meanings, junction_tree, evidence };

struct ExportOptions {
  /// Its `max_entries` is also the size limit: the table entries of all networks together.
  CompileOptions compile{};
  /// The header of UAI files. Under BAYES, toulbar2 1.3 recomputes the last entry of each row, and loses a
  /// tiny one.
  bool markov = true;
  /// Multiplies tables by powers of two that bring the file's total near 1, and notes that in the manifest.
  /// Rows then do not sum to 1, so it implies `markov`, and leaves out the formats that cannot take that.
  bool rescale = false;
  Drawing drawing = Drawing::network;
  std::vector<std::filesystem::path> inputs{};  ///< Files that no output may replace.
  /// export_rows leaves out the rows that are past a limit, and the largest others until the rest fit.
  bool skip_large = false;
};

struct WrittenFile {
  std::filesystem::path path;
  double bytes;
  double log_scale = 0;  ///< Of a network.
};

struct ExportSummary {
  std::vector<WrittenFile> files;
  std::vector<PieceSummary> pieces;
  WidthReport width;
  std::optional<NetworkKind> kind{};
  double log_scale = 0;
  std::string skipped{};  ///< Why a row of a data set has no files. It is empty otherwise.
};

/// With what outside solvers need: a last variable, isolated, whose tiny entry keeps toulbar2 exact.
Compiled for_outside_solvers(Compiled compiled);

/// Writes a file for each output, in the format that its extension names, and the evidence file and manifest
/// beside each network. All appear, or none does. Past a limit it throws LimitError before it writes. By
/// default the network is open if some output shows names and it costs at most 1e7, and otherwise sealed.
ExportSummary export_problem(const Problem& problem, const std::vector<std::filesystem::path>& outputs,
                             const ExportOptions& options = {}, const Resources& resources = {});

/// The same for each row of a data set, which meets the model by name: x.uai becomes x-01.uai, x-02.uai, ...
std::vector<ExportSummary> export_rows(const Model& model, const Dataset& data,
                                       const std::vector<std::filesystem::path>& outputs,
                                       const ExportOptions& options = {}, const Resources& resources = {});

/// Writes a network that was read from a file in other formats, with its evidence, and its manifest if it has
/// one. Throws InputError if a format would change its meaning, or if the options ask to rescale it.
ExportSummary export_network(const LoadedNetwork& loaded, const std::vector<std::filesystem::path>& outputs,
                             const ExportOptions& options = {}, const Resources& resources = {});

/// Writes a graph, a decomposition, an order or a drawing among other files, which the caller commits.
/// Drawing::evidence needs `problem`.
WrittenFile stage_structure(OutputFiles& files, const std::filesystem::path& path, const Network& network,
                            const WidthReport& width, const Problem* problem = nullptr,
                            Drawing drawing = Drawing::network);

}  // namespace mallownet

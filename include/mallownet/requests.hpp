#pragma once

#include "mallownet/dataset_file.hpp"
#include "mallownet/options.hpp"
#include "mallownet/results.hpp"

// What a user can ask for, in the user's terms. `declare` describes each set of options, once for all front
// ends. A request holds what cannot be settled until the items are known.
namespace mallownet {

/// The headings of two sets, for Options::first_given.
inline constexpr std::string_view problem_section = "Problem (flags win over the file)";
inline constexpr std::string_view dataset_section = "Data set";

void declare(Options& options, ClusterKeys& keys);
/// All but the clusters.
void declare(Options& options, ProblemKeys& keys);
void declare(Options& options, DatasetOptions& reading);
void declare(Options& options, EstimateOptions& estimates);

// Answers about one problem.

struct ProbabilityRequest {
  std::vector<Passage> given{};
  EstimateOptions estimates{.may_sample = false};
};

void declare(Options& options, ProbabilityRequest& request);
/// There are no memberships under `given`.
Answer<Memberships> answer(const Problem& problem, const ProbabilityRequest& request,
                           const Resources& resources = {});

struct MarginalRequest {
  std::vector<Passage> items{};
  std::string kind = "both";
  EstimateOptions estimates{.may_sample = false};

  MarginalQuery over(const ItemNames& names) const;
};

void declare(Options& options, MarginalRequest& request);

struct SampleRequest {
  std::uint64_t count = 1;
  EstimateOptions estimates{.may_sample = false};
};

void declare(Options& options, SampleRequest& request);

// Data sets.

struct ScoreRequest {
  int draws = UsualOptions().draws;
  EstimateOptions estimates{.may_sample = false};

  ScoreOptions scoring() const { return {estimates.if_allowed()}; }
  UsualOptions usual() const { return {draws, estimates.seed, scoring()}; }
};

void declare(Options& options, ScoreRequest& request);

struct PredictRequest {
  PredictOptions options{};
  std::vector<Passage> events{};
  EstimateOptions estimates{.may_sample = false};
};

void declare(Options& options, PredictRequest& request);
Predictions answer(const Model& model, const Dataset& data, const PredictRequest& request,
                   const Resources& resources = {});

struct FitRequest {
  FitOptions options{};            ///< The members below take the place of its own.
  std::vector<Family> families{};  ///< One, or all three. By default it is the structure's, or Mallows.
  std::optional<std::pair<int, int>> clusters{};  ///< The fewest and the most.
  std::optional<Model> structure{};               ///< Its order is kept, or its tree.
  EstimateOptions estimates{.may_sample = false};

  /// Sets the structure. Throws InputError if there is one already.
  void keep(const Model& model);
  /// Whether the data must be read as reports.
  bool has_noise() const { return options.fits_noise || options.noise > 0; }
};

void declare(Options& options, FitRequest& request);
/// Checks the request, matches the data to its structure by name, and fits each model that it names. The
/// caveats of the best go to the resources' `note`.
ModelComparison answer(const Dataset& data, const FitRequest& request, const Resources& resources = {});

// Networks.

struct NetworkRequest {
  CompileOptions options{};
  std::vector<Passage> ranks{};
  std::vector<Passage> pairs{};
  std::vector<Passage> tops{};

  CompileOptions over(const ItemNames& names) const;
  /// Whether it asks for an encoding, a kind or queries. A network in a file cannot take those.
  bool shapes_the_network() const;
};

void declare(Options& options, NetworkRequest& request);
void declare(Options& options, Drawing& drawing);
void declare(Options& options, WidthOptions& search);
void declare(Options& options, Task& task);
void declare(Options& options, ResultOptions& result);
// These three leave out the options of the network, which a NetworkRequest has.
void declare(Options& options, ExportOptions& exporting);
void declare(Options& options, CheckOptions& checking);
void declare(Options& options, SuiteOptions& suite);

/// Whether its extension is that of a format with tables, and not that of a graph or a drawing.
bool is_network_file(const std::filesystem::path& path);

/// Replaces each folder among `paths` by the files in it that are wanted, in the order of their names. Throws
/// InputError if a folder has none.
std::vector<std::filesystem::path> files_in(std::span<const std::filesystem::path> paths,
                                            bool (*is_wanted)(const std::filesystem::path&));

/// Each file, and each folder's networks and problem files. A problem file beside a UAI file of its name is
/// taken to be that network's, and left out.
std::vector<CheckCase> cases_in(std::span<const std::filesystem::path> paths,
                                const NetworkRequest& request = {});

/// Checks a fresh export, or else the options' file, whose layout the request must then leave alone.
CheckSummary answer(const Problem& problem, const NetworkRequest& request, CheckOptions options,
                    const Resources& resources = {});

}  // namespace mallownet

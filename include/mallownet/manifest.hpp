#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mallownet/compile.hpp"
#include "mallownet/formats.hpp"

namespace mallownet {

/// What an exported network means, in the user's terms. It is the NETWORK.json beside the file.
struct Manifest {
  std::vector<std::string> items;
  std::string problem;  ///< The text of a problem file.
  Network outline;      ///< Variables and observations, without tables.
  std::vector<Query> queries;
  std::vector<Placement> placements;   ///< Empty unless the network is full.
  double log_scale = 0;                ///< Add it to a logarithm computed from the file.
  std::optional<Encoding> encoding{};  ///< The one that was asked for. Release 0.1.0 wrote neither of these.
  std::optional<std::uint64_t> digest{};  ///< Of the network's scopes and tables.
  std::optional<NetworkKind> kind{};      ///< Without it, no query has a state for broken evidence.
  std::vector<Query> comparisons{};
};

void write_manifest(std::ostream& out, const Manifest& manifest);
Manifest parse_manifest(std::string_view json, std::string_view source);
Manifest read_manifest(const std::filesystem::path& path);

/// "rank(tuna)", "rank(tuna) <= 3", "tuna > egg" or "cluster": the query's key in the manifest.
std::string query_name(const Query& query, std::span<const std::string> items);

/// A query's marginal, without the state for broken evidence if it has one and that is 0.
std::span<const double> shown_marginal(const Query& query, const Manifest& manifest,
                                       const Solution& solution);
/// The probability of that state. Above 0, some of a sealed network's evidence is missing.
double chance_of_broken_evidence(const Manifest& manifest, const Solution& solution);

struct LoadedNetwork {
  Network network;
  std::optional<Manifest> manifest{};
  std::filesystem::path evidence_from{};  ///< The file that gave the observations. Empty if none was found.
  std::filesystem::path queries_from{};   ///< NETWORK.query, if it is there.

  double log_scale() const { return manifest ? manifest->log_scale : 0; }
  /// The elimination order of the sweep that it was compiled from, if it was.
  std::vector<int> sweep_order() const { return manifest ? order_of_last_use(network) : std::vector<int>(); }
};

/// Observed variables and their states, by name. States without names may be given by number.
using NamedStates = std::vector<std::pair<std::string, std::string>>;

/// Reads a network file with its manifest, if NETWORK.json is there. Observations come from `evidence_file`
/// and `named` if either is given. Otherwise they come from NETWORK.evid, from x.evid beside x.uai, from the
/// manifest, or from the file itself. Throws InputError if the manifest is another network's, or if two of
/// those sources differ.
LoadedNetwork load_network(const std::filesystem::path& path, const std::filesystem::path& evidence_file = {},
                           const Resources& resources = {}, const std::optional<NamedStates>& named = {});

/// What export_problem would write as XMLBIF, kept in memory and without the guard. It has the same limits.
LoadedNetwork network_of(const Problem& problem, const CompileOptions& options = {},
                         const Resources& resources = {});

std::filesystem::path evidence_path(std::filesystem::path network);
std::filesystem::path manifest_path(std::filesystem::path network);
std::filesystem::path query_path(std::filesystem::path network);
std::filesystem::path order_path(std::filesystem::path network);
/// Where a suite stores an answer, as in x.uai.PR. That of the queries alone is beside the query file.
std::filesystem::path answer_path(std::filesystem::path network, Task task);

/// The variables of an MMAP: those in NETWORK.query, or else the manifest's queries.
std::vector<int> query_variables(const LoadedNetwork& loaded);

/// A solver's result, about the problem rather than the file.
struct Decoded {
  Result result;                 ///< Its log-probability has `log_scale` restored.
  bool has_probability = true;   ///< A result file gives one only for PR.
  Ranking ranking{};             ///< For an MPE of a full network.
  std::optional<int> cluster{};  ///< That goes with the ranking, under a mixture.
  std::string improper_row{};    ///< As the function of that name gives it.
};

/// Solves it on the junction tree.
Decoded solve(const LoadedNetwork& loaded, Task task, const Resources& resources = {});

/// Reads an outside solver's result. Throws InputError for an MPE unless the network is full, and for a
/// result that ignores the evidence.
Decoded decode(const Manifest& manifest, const std::filesystem::path& result_file,
               const ResultOptions& options = {}, const Resources& resources = {});

}  // namespace mallownet

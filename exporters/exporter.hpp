#pragma once

#include <functional>
#include <string_view>

#include "mallownet/export.hpp"
#include "mallownet/inference.hpp"
#include "mallownet/manifest.hpp"
#include "mallownet/network.hpp"
#include "mallownet/output_files.hpp"

namespace mallownet {

/// Gives the network its manifest, whose outline is left empty. Throws LimitError if the tables are past the
/// limit on size or memory, or if an entry that matters would be written as 0. A network that `may_be_scaled`
/// is balanced instead, where that saves those entries.
LoadedNetwork network_file(const Problem& problem, Compiled compiled, const CompileOptions& options,
                           const Resources& resources, bool may_be_scaled = false);

/// Throws LimitError if a positive entry would be written as 0 and no bound shows that P(evidence) is
/// unharmed. If the compiled network is also given as `to_scale`, it first tries to bring the entries into
/// range, and returns what to add to a logarithm from the scaled tables. It may fill every table, so check
/// the network's size first.
double require_no_harmful_underflow(const Problem& problem, const Compiled& compiled,
                                    Network* to_scale = nullptr);

/// Writes the network and the files that belong beside it. The caller commits them.
std::vector<WrittenFile> stage_network(OutputFiles& files, const std::filesystem::path& path,
                                       LoadedNetwork content, const Resources& resources);

/// Writes all the outputs of a compiled problem. The caller commits them.
ExportSummary stage_export(OutputFiles& files, const Problem& problem, Compiled compiled, WidthReport width,
                           const std::vector<std::filesystem::path>& outputs, const ExportOptions& options,
                           const Resources& resources);

/// ln P(evidence), for callers that need only its order of magnitude. It is exact if that takes no more than
/// `seconds`, and otherwise an estimate.
double rough_log_probability(const Problem& problem, double seconds, const Resources& resources);

/// ln 1e-300. A solver that works in plain doubles cannot be trusted with a total below this.
inline constexpr double least_double_log = -690;

inline bool is_below_doubles(const Problem& problem, const Resources& resources) {
  constexpr double seconds_to_tell = 0.02;
  return rough_log_probability(problem, seconds_to_tell, resources) < least_double_log;
}

inline MarginalQuery marginal_query(const Query& query) {
  return {query.rival < 0 ? std::vector{query.item} : std::vector{query.item, query.rival}, query.rival < 0,
          query.rival >= 0};
}

/// The marginal of each query's variable in `network`, by the direct sweep. A state for broken evidence gets
/// 0.
std::vector<std::vector<double>> answer_queries(const Problem& problem, std::span<const Query> queries,
                                                const Network& network, const Resources& resources);

/// Throws LimitError if `entries` is past the size limit.
void require_size(double entries, const CompileOptions& options, std::string_view tables = "the tables");

/// Multiplies the observed variables' tables, which no solver prunes, by powers of two, which lose no digit.
/// Each connected part of the Bayesian network that is quick to solve gets a total near 1. If others remain,
/// `log_probability` is asked for the whole's total, roughly, and they share what is left of that.
/// Returns what to add to a logarithm from the new network.
double rescale(Network& network, bool is_mixture, const std::function<double()>& log_probability);

}  // namespace mallownet

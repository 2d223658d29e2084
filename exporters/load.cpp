// The way back from files: a network with what lies beside it, and a solver's result.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "exporters/binding.hpp"
#include "mallownet/error.hpp"
#include "mallownet/manifest.hpp"
#include "network/tables.hpp"
#include "support/input_file.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace mallownet {
namespace {

[[noreturn]] void refuse_manifest(const std::filesystem::path& path, std::string_view reason) {
  Place{manifest_path(path).string()}.fail(fmt::format(
      "this is not the manifest of {}: {}. Export both again, or remove it", path.string(), reason));
}

/// A UAI file has no names, and the other formats hold less than a manifest does. So the variables are taken
/// from the manifest.
void adopt_names(Network& network, const Manifest& manifest, const std::filesystem::path& path) {
  const bool named = required_format(path).read != read_uai;
  const auto same = [named](const Variable& a, const Variable& b) {
    return a.size == b.size && (!named || a.name == b.name);
  };
  if (!std::ranges::equal(network.variables, manifest.outline.variables, same))
    refuse_manifest(path, "it describes other variables");
  network.variables = manifest.outline.variables;
  network.bayesian =
      manifest.log_scale == 0 && has_a_table_for_each_variable(network);  // Under either header.
}

void require_evidence_kept(const Manifest& manifest, const Solution& solution, const std::string& source) {
  for (const auto& [variable, state] : manifest.outline.observations)
    if ((!solution.marginals.empty() && !solution.marginals[variable].empty() &&
         solution.marginals[variable][state] < 1 - 1e-6) ||
        (!solution.assignment.empty() && solution.assignment[variable] != state &&
         solution.assignment[variable] != hidden))
      throw InputError(
          fmt::format("{}: the result breaks the observation of {}; was the solver given the .evid file?",
                      source, manifest.outline.variables[variable].name));
}

void restore(Decoded& decoded, const Manifest& manifest) {
  Solution& solution = decoded.result.solution;
  if (decoded.has_probability) solution.log_probability += manifest.log_scale;
  if (manifest.placements.empty() || solution.assignment.empty() || decoded.result.task == Task::marginal_map)
    return;
  decoded.ranking = replay(manifest.placements, solution.assignment);
  for (const Query& query : manifest.queries)
    if (query.is_membership()) decoded.cluster = solution.assignment[query.variable];
}

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

struct Evidence {
  std::filesystem::path source;
  std::vector<Observation> observations;
};

Evidence read_evidence(const std::filesystem::path& file, const Network& network) {
  std::ifstream in = open_file(file);
  return {file, read_observations(in, file.string(), network)};
}

/// Looks in every place that can hold the evidence. All those that exist must agree.
Evidence find_evidence(const std::filesystem::path& path, const LoadedNetwork& loaded) {
  std::vector<Evidence> found;
  if (is_there(evidence_path(path))) found.push_back(read_evidence(evidence_path(path), loaded.network));
  const auto sibling = std::filesystem::path(path).replace_extension(".evid");
  if (required_format(path).read == read_uai && is_there(sibling))
    found.push_back(read_evidence(sibling, loaded.network));
  if (loaded.manifest) found.push_back({manifest_path(path), loaded.manifest->outline.observations});
  if (!loaded.network.observations.empty()) found.push_back({path, loaded.network.observations});
  for (Evidence& evidence : found) {
    std::ranges::sort(evidence.observations, {}, &Observation::variable);
    if (evidence.observations != found.front().observations)
      throw InputError(fmt::format("{} and {} hold different evidence; remove the one that is stale",
                                   found.front().source.string(), evidence.source.string()),
                       Setting::evidence_file);
  }
  return found.empty() ? Evidence() : found.front();
}

void observe(Network& network, const std::string& name, const std::string& state_name) {
  const int variable = variable_named(network, name);
  const std::vector<std::string> states = network.variables[variable].state_names();
  int state = index_in(states, state_name);
  if (!contains(states, state_name)) state = index_in(states, 's' + state_name);
  if (state == std::ssize(states))
    throw InputError(fmt::format("{} has no state {}; its states are {}", excerpt(name), excerpt(state_name),
                                 excerpt(joined(states, ", "))));
  const int earlier = fixed_states(network)[variable];
  if (earlier == hidden) network.observations.push_back({variable, state});
  if (earlier != hidden && earlier != state) throw InputError(excerpt(name) + " is observed in two states");
}

}  // namespace

std::filesystem::path evidence_path(std::filesystem::path network) { return network += ".evid"; }

std::filesystem::path manifest_path(std::filesystem::path network) { return network += ".json"; }

std::filesystem::path query_path(std::filesystem::path network) { return network += ".query"; }

std::filesystem::path order_path(std::filesystem::path network) { return network += ".order"; }

std::filesystem::path answer_path(std::filesystem::path network, Task task) {
  return network.concat(".") += name_of(task);
}

std::vector<int> query_variables(const LoadedNetwork& loaded) {
  if (loaded.queries_from.empty())
    return loaded.manifest ? transformed(loaded.manifest->queries, &Query::variable) : std::vector<int>();
  std::ifstream in = open_file(loaded.queries_from);
  return read_query(in, loaded.queries_from.string(), loaded.network);
}

LoadedNetwork load_on_trust(const std::filesystem::path& path, const std::filesystem::path& evidence_file,
                            const Resources& resources, const std::optional<NamedStates>& named) {
  LoadedNetwork loaded{read_network(path, resources)};
  if (is_there(manifest_path(path))) {
    loaded.manifest = read_manifest(manifest_path(path));
    adopt_names(loaded.network, *loaded.manifest, path);
  }
  Evidence evidence = !evidence_file.empty() ? read_evidence(evidence_file, loaded.network)
                      : named                ? Evidence()
                                             : find_evidence(path, loaded);
  loaded.network.observations = std::move(evidence.observations);
  for (const auto& [name, state] : named.value_or(NamedStates())) observe(loaded.network, name, state);
  loaded.evidence_from = std::move(evidence.source);
  if (is_there(query_path(path))) loaded.queries_from = query_path(path);
  return loaded;
}

LoadedNetwork load_network(const std::filesystem::path& path, const std::filesystem::path& evidence_file,
                           const Resources& resources, const std::optional<NamedStates>& named) {
  LoadedNetwork loaded = load_on_trust(path, evidence_file, resources, named);
  if (!loaded.manifest) return loaded;
  if (const std::string reason = mismatch(loaded.network, *loaded.manifest, resources); !reason.empty())
    refuse_manifest(path, reason);
  return loaded;
}

Decoded solve(const LoadedNetwork& loaded, Task task, const Resources& resources) {
  const std::vector<int> queries = task == Task::marginal_map ? query_variables(loaded) : std::vector<int>();
  if (task == Task::marginal_map && queries.empty())
    throw InputError(
        "MMAP needs query variables: export the network with queries, or list them in NETWORK.query");
  Decoded decoded{{task, solve(loaded.network, task, resources, loaded.sweep_order(), queries)}};
  if (loaded.manifest) {
    restore(decoded, *loaded.manifest);
  } else {
    decoded.improper_row = improper_row(loaded.network, resources);
  }
  if (!decoded.improper_row.empty()) {
    resources.note(
        decoded.improper_row +
        ", so this is no Bayesian network. The tables are taken as they stand, and their total is no "
        "probability");
  } else if (decoded.result.solution.log_probability == -HUGE_VAL) {
    resources.note(loaded.network.observations.empty() ? "every assignment has the weight 0"
                                                       : "the evidence is impossible: its probability is 0");
  }
  return decoded;
}

Decoded decode(const Manifest& manifest, const std::filesystem::path& result_file,
               const ResultOptions& options, const Resources& resources) {
  constexpr double printed_rounding = 2e-3;  // toulbar2 prints three decimals.
  const std::string source = result_file.string();
  std::ifstream in = open_file(result_file);
  ResultOptions reading = options;
  for (const Query& query : manifest.queries) reading.queries.push_back(query.variable);
  Decoded decoded{read_result(in, source, manifest.outline, reading)};
  auto& [task, solution] = decoded.result;
  require_evidence_kept(manifest, solution, source);
  if (task == Task::most_probable && manifest.placements.empty())
    Place{source}.fail("this network sums over rankings, so its MPE is not the mode", Setting::full);
  decoded.has_probability = task == Task::probability;
  restore(decoded, manifest);
  if (solution.log_probability > printed_rounding)
    resources.note("ln P is above 0, so this is no probability: it can only be a loose upper bound");
  if (solution.log_probability == -HUGE_VAL)
    resources.note(
        "the solver gave probability 0, which no exported problem has; it underflowed, so export the "
        "network rescaled");
  return decoded;
}

}  // namespace mallownet
